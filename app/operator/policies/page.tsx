export { PoliciesPage as default } from '@/components/lab/policies-page';
