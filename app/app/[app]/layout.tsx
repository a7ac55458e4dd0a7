export { ApplicationShell as default } from '@/components/shell/shell';
