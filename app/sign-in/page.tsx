export { SignInPage as default } from '@/components/access/sign-in-page';
