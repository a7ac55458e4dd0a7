export { PublicCatalogPage as default } from '@/components/catalog/public-catalog-page';
