export { OperatorAlertsPage as default } from '@/components/alerts/alerts-page';
