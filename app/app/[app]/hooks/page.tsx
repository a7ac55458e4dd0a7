export { HooksPage as default } from '@/components/hooks/hooks-page';
