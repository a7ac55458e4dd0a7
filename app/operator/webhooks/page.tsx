export { OperationalPage as default } from '@/components/operational/operational-page';
