export { NotFoundPage as default } from '@/components/shell/fault-pages';
