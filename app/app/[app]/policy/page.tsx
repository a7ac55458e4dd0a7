export { PolicyPage as default } from '@/components/lab/policy-page';
