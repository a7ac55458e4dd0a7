export { AccountPage as default } from '@/components/access/account-page';
