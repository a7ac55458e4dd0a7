import { EventEmitter, once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { systemClock } from '@/lib/base/clock';
import { newId } from '@/lib/base/ids';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { BEAT_MS, type Peer, silentPeers, TRUSTED_MS, type WatchedPeer, watchPeers } from './peers';

const SESSION_LOCK = `hashtext('teslim.worker')`;

// Shared, since the server may not yet have noticed the end of this worker's last session.
const HOLD_SESSION = `select pg_advisory_lock_shared(${SESSION_LOCK}, hashtext($1))::text`;

const JOIN = `insert into teslim.worker (id, pool_id, host) values ($1, '', $2) on conflict do nothing`;

const BEAT = `
  update teslim.worker set beats = beats + 1, seen_at = now(), lanes = $2, pool_id = $3 where id = $1
  returning array(select json_build_object('id', id, 'beats', beats, 'lanes', lanes) from teslim.worker where id <> $1) as peers`;

// Its jobs would stay locked for four hours. Its lanes are freed by the sweep that follows.
const BURY = `
  with dead as (
    delete from teslim.worker
    where id = $1 and beats = $2 and ($3 or pg_try_advisory_xact_lock(${SESSION_LOCK}, hashtext($1))) returning pool_id
  )
  select ${QUEUE_SCHEMA}.force_unlock_workers(array[pool_id])::text from dead`;

const SIGN_OFF = 'with gone as (delete from teslim.worker where id = $1) select pg_advisory_unlock_all()::text';

export type HeartbeatListener = {
  /** What the worker tells the others of itself. */
  report(): { lanes: number | null; poolId: string };
  onBeat(peers: WatchedPeer[]): void;
  /** Some worker has died or stopped, so lanes may be without one. */
  onPeerGone(): void;
  /** The others have given this worker up, and may have taken its lanes. It now has a new id. */
  onLost(): void;
};

/**
 * Keeps a worker's row alive, on a session of its own, and buries workers that have stopped doing so.
 * An id stands for one epoch of a worker: lanes name it, and one that was buried never comes back.
 */
export class Heartbeat {
  id: string;
  peers: WatchedPeer[] = [];
  private trustedUntil = 0;
  private client: pg.PoolClient | null = null;
  private readonly beats = new EventEmitter().setMaxListeners(0);
  private readonly stopping = new AbortController();
  private running = Promise.resolve();

  constructor(private readonly ctx: Context) {
    this.id = newId('wrk', ctx.clock.now());
  }

  /** Whether no other worker can yet have been given the lanes that were claimed under this id. */
  holds(id: string): boolean {
    return id === this.id && performance.now() < this.trustedUntil;
  }

  async untilTrusted(signal: AbortSignal): Promise<void> {
    while (!this.holds(this.id)) await once(this.beats, 'beat', { signal });
  }

  /** Gives the worker its row. */
  async join(): Promise<void> {
    const askedAt = performance.now();
    await this.ask(JOIN, [this.id, hostname()]).catch((error: unknown) => {
      this.hangUp();
      throw error;
    });
    this.trustedUntil = askedAt + TRUSTED_MS;
  }

  start(listener: HeartbeatListener): void {
    this.running = this.keepBeating(listener);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
    this.trustedUntil = 0;
    try {
      await this.ask(SIGN_OFF, [this.id]);
      this.client?.release();
      this.client = null;
    } finally {
      this.hangUp();
    }
  }

  private async keepBeating(listener: HeartbeatListener): Promise<void> {
    const { signal } = this.stopping;
    let failing = false;
    do {
      try {
        await this.beat(listener);
        if (failing) this.ctx.log.info('This worker can report again, and goes on sending');
        failing = false;
      } catch (err) {
        if (!failing)
          this.ctx.log.error({ err }, 'This worker cannot report to the database, and sends nothing until it can');
        failing = true;
        // What kept this worker from reporting may have kept the others too, so each gets its full time again.
        this.peers = this.peers.map((peer) => ({ ...peer, beats: -1 }));
        this.hangUp();
      }
    } while (await sleep(BEAT_MS, true, { signal }).catch(() => false));
  }

  private async beat(listener: HeartbeatListener): Promise<void> {
    const { lanes, poolId } = listener.report();
    const askedAt = performance.now();
    const [row] = await this.ask<{ peers: Peer[] }>(BEAT, [this.id, lanes, poolId]);
    if (!row) {
      this.ctx.log.warn('The other workers had given this one up for dead. It starts afresh.');
      const id = newId('wrk', this.ctx.clock.now());
      await this.ask(JOIN, [id, hostname()]);
      Object.assign(this, { id, trustedUntil: 0 });
      this.hangUp();
      listener.onLost();
      await this.beat(listener);
      return listener.onPeerGone();
    }
    this.trustedUntil = askedAt + TRUSTED_MS;
    this.beats.emit('beat');

    let gone = this.peers.some(({ id }) => !row.peers.some((peer) => peer.id === id));
    this.peers = watchPeers(this.peers, row.peers, performance.now());
    for (const { id, beats, frozen } of silentPeers(this.peers, askedAt)) {
      if ((await this.ask(BURY, [id, beats, frozen])).length > 0) gone = true;
    }
    if (gone) listener.onPeerGone();
    listener.onBeat(this.peers);
  }

  private async ask<Row>(text: string, values: unknown[]): Promise<Row[]> {
    const query = async (client: pg.PoolClient, config: pg.QueryConfig): Promise<Row[]> => {
      // After a stall of this process, an answer that came in time must be seen before its deadline.
      const cancel = systemClock.after(TRUSTED_MS, () => client.connection.stream.destroy());
      return (await client.query(config).finally(cancel)).rows as Row[];
    };
    if (!this.client) {
      this.client = await this.ctx.db.directPool.connect();
      await query(this.client, { text: HOLD_SESSION, values: [this.id] });
    }
    return query(this.client, { text, values });
  }

  private hangUp(): void {
    this.client?.release(true);
    this.client = null;
  }
}
