export { UsersPage as default } from '@/components/access/users-page';
