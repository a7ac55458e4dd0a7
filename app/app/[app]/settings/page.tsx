export { SettingsPage as default } from '@/components/applications/settings-page';
