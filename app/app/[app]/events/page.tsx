export { EventCatalogPage as default } from '@/components/catalog/event-catalog-page';
