export { RetractionPage as default } from '@/components/retractions/retraction-page';
