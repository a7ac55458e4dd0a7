export { TokensPage as default } from '@/components/access/tokens-page';
