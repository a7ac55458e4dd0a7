export { EventTypesPage as default } from '@/components/catalog/event-types-page';
