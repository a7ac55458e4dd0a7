export { EndpointPage as default } from '@/components/endpoints/endpoint-page';
