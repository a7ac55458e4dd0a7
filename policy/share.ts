import type { Filter } from './filter';
import { DEFAULT_CONCURRENCY } from './pace';

/** Of something that all share: how much there is, how much is in use, and how much of that by the one who asks. */
export type Use = { limit: number; all: number; own: number };

/**
 * Whether an application may have `wanted` more: only if as much as it then has stays free.
 * One alone gets half, each of n greedy ones gets a part in n + 1, and a newcomer always finds one such part unused.
 */
export function fitsShare({ limit, all, own }: Use, wanted: number): boolean {
  return own + wanted <= limit - all - wanted;
}

/** For work that waits its turn. Whoever has nothing needs only room, so that a small limit or a large piece is no bar. */
export function mayStart(use: Use, wanted: number): boolean {
  return use.own === 0 ? use.all + wanted <= Math.max(use.limit, wanted) : fitsShare(use, wanted);
}

// A starred pattern is tried a character at a time, and this many take about as long as one row.
const PATTERN_CHARACTERS = 2000;

/** The most that a message costs to store, in rows: its own, one for each KiB, and a delivery for each endpoint. */
export function publishCost(payloadLength: number, endpoints: readonly Filter[]): number {
  let characters = 0;
  for (const { filterTypes, payloadFilter } of endpoints) {
    for (const pattern of filterTypes) characters += pattern.length;
    // Each of its conditions may walk an array that fills the payload.
    if (payloadFilter) characters += (payloadFilter.length * payloadLength) / 1024;
  }
  return 1 + payloadLength / 1024 + endpoints.length + characters / PATTERN_CHARACTERS;
}

// Each of these takes the thread about a fifth of a millisecond, and others' deliveries wait behind them at every step.
const MOST_IN_HAND = 64;

/**
 * How many lanes an application may bring to a round while others are sending too. `inHand` counts its deliveries that
 * the worker is starting or recording, which leaves out those that wait for a receiver.
 */
export function lanesPerRound(inHand: number): number {
  return Math.max(0, Math.ceil((MOST_IN_HAND - inHand) / DEFAULT_CONCURRENCY));
}

/** How much bulk work goes into a round beside live traffic, in requests. A live lane may have to wait for all of it. */
const BULK_PIECE = 32;

// A piece and its rest take about 30 ms where the thread and the database have time to spare.
const SLOW_TURN_MS = 50;
// A turn and its rest are cut off at 400 ms. One that took longer met a pause of the process, which says nothing of the next.
const LARGEST_PIECE = 8 * BULK_PIECE;

/**
 * How many requests or rows the next piece may have, by how long the last one and its rest took. On a busy system
 * both are mostly waiting, and with pieces of one size backlogs and retries would all but stop.
 */
export function pieceAfter(turnMs: number): number {
  return Math.min(LARGEST_PIECE, BULK_PIECE * Math.max(1, turnMs / SLOW_TURN_MS));
}

/**
 * The applications whose rows in a page of the outbox are bulk work: each that has filled its equal part of the page, or
 * half of the whole. `rows` has an application's id for each of its rows.
 */
export function backlogsIn(rows: string[], pageRows: number): Set<string> {
  const counts = new Map<string, number>();
  for (const appId of rows) counts.set(appId, (counts.get(appId) ?? 0) + 1);
  const least = Math.floor(pageRows / Math.max(2, counts.size));
  return new Set([...counts].flatMap(([appId, count]) => (count >= least ? appId : [])));
}

/** How long bulk work waits for calm after a piece. */
export function longestRestMs(pieceMs: number): number {
  return 3 * pieceMs;
}

// Reading, signing and writing this much of a payload takes the thread as long as a small request does.
const BYTES_LIKE_A_REQUEST = 16 * 1024;

/** Beside live traffic, a bulk lane's turn starts no more requests once their payloads have filled a piece. */
export function fillsPiece(bytes: number): boolean {
  return bytes >= BULK_PIECE * BYTES_LIKE_A_REQUEST;
}

/** How many deliveries a turn sent or ended, and the bytes of those that it sent. */
export type Started = { count: number; bytes: number };

/** What a lane's turn is likely to cost, in requests, by what its last one started. Its read counts too. */
export function costOfTurn(last: Started | null): number {
  return last ? Math.max(4, last.count, last.bytes / BYTES_LIKE_A_REQUEST) : BULK_PIECE / 4;
}

// Started all at once, a round's requests each need a socket. In slices they reuse a few, which drains a fifth faster.
export const STARTS_PER_TURN = 32;

/**
 * How many bulk requests may start in one turn of the event loop while there is live traffic: few, to keep the turns
 * short, but one for each millisecond that a turn takes anyway, so that a busy thread does not starve them.
 */
export function bulkStartsPerTurn(turnMs: number): number {
  return Math.min(STARTS_PER_TURN, Math.max(2, Math.floor(turnMs)));
}
