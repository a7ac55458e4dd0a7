export { OperatorAuditPage as default } from '@/components/audit/audit-page';
