export { EndpointsPage as default } from '@/components/endpoints/endpoints-page';
