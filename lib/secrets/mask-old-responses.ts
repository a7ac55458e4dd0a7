export { carryOnUpgrade as maskOldResponses } from '@/lib/upgrade/carry-on';
