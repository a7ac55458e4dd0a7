export { BacklogPage as default } from '@/components/operator/backlog-page';
