import type { KeyRange } from './paging';

// For putting together what several shards have answered.

export const appIdOf = ({ appId }: { appId: string }): string => appId;

/** Compares as the database does: ids are ASCII in the collation "C", or packed. */
export function byId(order: KeyRange['order']): (a: { id: string }, b: { id: string }) => number {
  return (a, b) => (a.id < b.id === (order === 'asc') ? -1 : 1);
}
