export { ContractPage as default } from '@/components/lab/contract-page';
