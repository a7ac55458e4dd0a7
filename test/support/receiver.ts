export * from '@/testing/receiver';
