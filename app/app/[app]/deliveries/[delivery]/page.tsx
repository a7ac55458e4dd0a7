export { DeliveryPage as default } from '@/components/deliveries/delivery-page';
