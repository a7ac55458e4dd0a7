import { movedTo } from '@/lib/errors';

/** For a DELETE, whose `keep` is in the query. */
export const inQuery = movedTo((path) => ['query', ...path]);
