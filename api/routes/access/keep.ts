import { movedTo } from '@/lib/base/errors';

/** For a DELETE, whose `keep` is in the query. */
export const inQuery = movedTo((path) => ['query', ...path]);
