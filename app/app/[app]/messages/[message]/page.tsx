export { MessagePage as default } from '@/components/messages/message-page';
