export { GuidePage as default } from '@/components/guide/guide-page';
