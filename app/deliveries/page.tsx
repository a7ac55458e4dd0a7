export { AllDeliveriesPage as default } from '@/components/deliveries/deliveries-page';
