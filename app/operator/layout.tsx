export { OperatorShell as default } from '@/components/shell/shell';
