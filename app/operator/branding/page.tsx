export { BrandingPage as default } from '@/components/branding/branding-page';
