export { ResetPage as default } from '@/components/access/reset-page';
