/** Whether the message `alias` may get a new delivery. Ask it under the lane's lock, which erasure and retraction take. */
export const sendableSql = (alias: string): string =>
  `(${alias}.payload is not null and ${alias}.retracted_at is null)`;
