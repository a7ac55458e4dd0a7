export { AppAuditPage as default } from '@/components/audit/audit-page';
