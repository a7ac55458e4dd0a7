import { movedTo } from '@/lib/move-refusal';

/** For a DELETE, whose `keep` is in the query. */
export const inQuery = movedTo((path) => ['query', ...path]);
