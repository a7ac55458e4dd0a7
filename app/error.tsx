'use client';

export { CrashedPage as default } from '@/components/shell/fault-pages';
