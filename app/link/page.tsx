export { LinkPage as default } from '@/components/access/link-page';
