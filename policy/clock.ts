import { type Instant, SECOND_MS } from './time';

/** The database's time, as read at some moment of a round trip that has just ended. */
export type ClockReading = { serverNow: Instant; roundTripMs: number };

/** Clocks drift by far less between two readings. */
export const CLOCK_JUMP_MS = SECOND_MS;

/** The least by which the database's clock is ahead of `now`. Negative if it is behind. */
export function serverAheadMs(now: Instant, { serverNow, roundTripMs }: ClockReading): number {
  return Math.min(Math.max(now, Math.floor(serverNow)), Math.ceil(serverNow + roundTripMs)) - now;
}

/**
 * Whether to go with the database's clock where it has jumped. Alone it is outvoted by the time that has really passed.
 * If the machine's clock takes its side, it was set right, or the machine has slept.
 */
export function followsJump(now: Instant, machineNow: Instant, reading: ClockReading): boolean {
  return Math.abs(serverAheadMs(machineNow, reading)) < Math.abs(machineNow - now);
}
