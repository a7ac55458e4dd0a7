export { RetractionsPage as default } from '@/components/retractions/retractions-page';
