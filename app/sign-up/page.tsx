export { SignUpPage as default } from '@/components/access/sign-up-page';
