import type { Instant } from '@/policy/time';

/** What has come up during a turn, least first. `refill` is room that a success has made, and `claim` includes a read. */
const NEEDS = ['nothing', 'refill', 'read', 'claim'] as const;
type Need = (typeof NEEDS)[number];

/**
 * One endpoint, as one worker knows it. `out` counts the deliveries that are sent and not yet recorded.
 * `heir` is a worker with less to do, to whom it goes as soon as none is out.
 */
export type LaneState = { out: number; heir: string | null } &
  // Waits for a round. With `claim`, its row is taken first, or marked if another worker has it.
  (
    | { is: 'queued'; claim: boolean }
    // Is being read and acted on. Turns never overlap. What was read is `stale` once an outcome has stopped the endpoint.
    | { is: 'in-turn'; need: Need; stale: boolean }
    // Waits for outcomes or a time. If `complete`, all that is pending is out, so successes call for no other read.
    | { is: 'waiting'; complete: boolean }
    // Has work, and waits for room in the process's budget.
    | { is: 'parked' }
    // Its turn failed for a fault of our own, and is tried again at a time.
    | { is: 'resting' }
    // Starts nothing more, and waits for its outcomes before it goes to its heir.
    | { is: 'leaving' }
    // Has nothing to do, and is kept a little in case more comes.
    | { is: 'lingering' }
    // Its row is being given up, by the commit of its last outcome if one is `out`. What arrives meanwhile makes it claim the row `again`.
    | { is: 'releasing'; again: boolean }
    // Is not this worker's, which only waits for the outcomes of what it had sent.
    | { is: 'disowned' }
  );

/** How a turn ended. One that has `sentAll` has nothing left unless a request fails. `setAside` keeps the lane here. */
export type TurnEnd =
  | { next: 'read' | 'claim' | 'room' }
  | { next: 'time'; wakeAt: Instant | null; sentAll: boolean; setAside: boolean }
  | { next: 'rest'; wakeAt: Instant }
  | { next: 'not-ours' };

/** `failed` leaves the endpoint sending, `stopped` does not, and after `fenced` the lane must be claimed again. */
export type Settlement = 'succeeded' | 'failed' | 'stopped' | 'fenced';

export type LaneEvent =
  // A job, a timer or room in the budget says to look.
  | { type: 'wake' }
  // Another process has marked the row, or has handed it to this one.
  | { type: 'marked' }
  // This worker was given up for dead, and has come back under a new id.
  | { type: 'lost' }
  | { type: 'turn-began' }
  | { type: 'sent' }
  // A receiver has accepted a delivery. If that was the last, its commit may give up the row too.
  | { type: 'accepted' }
  | { type: 'settled'; as: Settlement }
  | { type: 'turn-ended'; end: TurnEnd }
  | { type: 'lingered' }
  | { type: 'released'; done: boolean }
  | { type: 'leave'; heir: string };

export type LaneEffect =
  | { do: 'enqueue' | 'park' | 'linger' }
  | { do: 'set-timer'; at: Instant }
  | { do: 'release'; wakeAt: Instant | null }
  | { do: 'hand-over'; heir: string };

/** A null `state` says that the worker may forget the lane. A lane's timer and its place in a queue end with its state. */
export type LaneStep = { state: LaneState | null; effects: LaneEffect[] };

/** The state of a lane that the worker knows nothing of. */
export const UNKNOWN_LANE: LaneState = { is: 'disowned', out: 0, heir: null };

const NEED_AFTER: Record<Settlement, Need> = { succeeded: 'refill', failed: 'read', stopped: 'read', fenced: 'claim' };

const stay = (state: LaneState): LaneStep => ({ state, effects: [] });

function leave(out: number, heir: string): LaneStep {
  if (out > 0) return stay({ is: 'leaving', out, heir });
  return { state: { is: 'releasing', again: false, out, heir: null }, effects: [{ do: 'hand-over', heir }] };
}

function enqueue({ out, heir }: LaneState, claim: boolean): LaneStep {
  return heir ? leave(out, heir) : { state: { is: 'queued', claim, out, heir }, effects: [{ do: 'enqueue' }] };
}

function release(wakeAt: Instant | null): LaneStep {
  return { state: { is: 'releasing', again: false, out: 0, heir: null }, effects: [{ do: 'release', wakeAt }] };
}

const LINGER: LaneStep = { state: { is: 'lingering', out: 0, heir: null }, effects: [{ do: 'linger' }] };

function disown(out: number): LaneStep {
  return { state: out > 0 ? { is: 'disowned', out, heir: null } : null, effects: [] };
}

function afterRelease({ again }: LaneState & { is: 'releasing' }, done: boolean): LaneStep {
  return done && !again ? disown(0) : enqueue(UNKNOWN_LANE, true);
}

/** Has the lane look again, as soon as its state allows. */
function want(lane: LaneState, need: Need, stale = false): LaneStep {
  switch (lane.is) {
    case 'queued':
      return stay({ ...lane, claim: lane.claim || need === 'claim' });
    case 'in-turn':
      return stay({
        ...lane,
        need: NEEDS.indexOf(need) > NEEDS.indexOf(lane.need) ? need : lane.need,
        stale: lane.stale || stale,
      });
    case 'waiting':
      if (need === 'refill' && lane.complete) return lane.out > 0 ? stay(lane) : LINGER;
      return enqueue(lane, need === 'claim');
    case 'parked':
    case 'lingering':
      return enqueue(lane, need === 'claim');
    case 'resting':
    case 'disowned':
    case 'leaving':
      return enqueue(lane, true);
    case 'releasing':
      return stay({ ...lane, again: true });
  }
}

function afterTurn(lane: LaneState & { is: 'in-turn' }, end: TurnEnd): LaneStep {
  const { out, heir, need } = lane;
  // The mark that its claim left may be older than what has come up since.
  if (end.next === 'not-ours') return need === 'nothing' ? disown(out) : enqueue({ ...lane, heir: null }, true);
  if (heir) return leave(out, heir);
  if (end.next === 'rest')
    return { state: { is: 'resting', out, heir }, effects: [{ do: 'set-timer', at: end.wakeAt }] };
  if (need === 'claim' || end.next === 'claim') return enqueue(lane, true);
  if (need === 'read' || end.next === 'read') return enqueue(lane, false);
  if (need === 'refill' && !(end.next === 'time' && end.sentAll)) return enqueue(lane, false);
  if (end.next !== 'time') return { state: { is: 'parked', out, heir }, effects: [{ do: 'park' }] };
  if (out === 0 && !end.setAside) return end.sentAll ? LINGER : release(end.wakeAt);
  const effects: LaneEffect[] = end.wakeAt === null ? [] : [{ do: 'set-timer', at: end.wakeAt }];
  return { state: { is: 'waiting', complete: end.sentAll, out, heir }, effects };
}

/** Everything that a worker decides about holding a lane. What to send is `planTurn`'s to say. */
export function stepLane(lane: LaneState, event: LaneEvent): LaneStep {
  switch (event.type) {
    case 'wake':
      return want(lane, 'read');
    case 'marked':
      return want(lane, 'claim');
    case 'lost':
      return want(lane, 'claim', true);
    case 'turn-began':
      return stay({ is: 'in-turn', need: 'nothing', stale: false, out: lane.out, heir: lane.heir });
    case 'sent':
      return stay({ ...lane, out: lane.out + 1 });
    case 'accepted':
      if (lane.is !== 'waiting' || !lane.complete || lane.out > 1) return stay(lane);
      return stay({ is: 'releasing', again: false, out: 1, heir: null });
    case 'settled':
      if (lane.is === 'disowned') return disown(lane.out - 1);
      if (lane.is === 'releasing') return afterRelease(lane, event.as === 'succeeded');
      return want(
        { ...lane, out: lane.out - 1 },
        NEED_AFTER[event.as],
        event.as === 'stopped' || event.as === 'fenced',
      );
    case 'turn-ended':
      return lane.is === 'in-turn' ? afterTurn(lane, event.end) : stay(lane);
    case 'lingered':
      return lane.is === 'lingering' ? release(null) : stay(lane);
    case 'released':
      return lane.is === 'releasing' ? afterRelease(lane, event.done) : stay(lane);
    case 'leave':
      if (lane.is === 'releasing' || lane.is === 'disowned') return stay(lane);
      return lane.is === 'in-turn' ? stay({ ...lane, heir: event.heir }) : leave(lane.out, event.heir);
  }
}
