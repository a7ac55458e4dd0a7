import { stepLane, UNKNOWN_LANE } from '@/lib/engine/lanes/lane-state';
import { BEAT_MS, FROZEN_MS, silentPeers, surplusOf, TRUSTED_MS, watchPeers } from '@/lib/engine/lanes/peers';
import { healthAfterSample, limitOf } from '@/policy/concurrency';
import { initialHealth } from '@/policy/health';
import { inTheWay } from '@/policy/order';
import { afterSends } from '@/policy/pace';
import { PRESETS } from '@/policy/presets';
import { PRIORITIES } from '@/policy/priority';
import { compilePolicy } from '@/policy/schema';
import { seededRandom } from '@/policy/simulator/chance';
import { nextWakeAt, planTurn } from '@/policy/turn';

// Several workers and a model of the tables, in virtual time. The decisions are the product's own functions: `stepLane`,
// `planTurn`, `inTheWay`, `healthAfterSample`, and those of peers.ts. What is written here is only what PostgreSQL, the queue and the receivers do.

// So short that the slower answers narrow a lane.
const POLICY = compilePolicy({ ...PRESETS.svix, timeout: '3s' });
const SWEEP_MS = 10_000;
const FAULTS_END = 20_000;
const MUST_END_BY = 200_000;

/** Runs one seed, and throws at the first promise that is broken. `step` stands in for `stepLane`. */
export function simulate(seed: number, step = stepLane) {
  const random = seededRandom(seed);
  const below = (most) => Math.floor(random() * most);
  const pick = (list) => list[below(list.length)];
  // A calm run loses no process and no message, and has no sweeper: there, a lost wake is never found again.
  const calm = random() < 0.4;

  let now = 0;
  const agenda = [];
  function after(delayMs, run) {
    const item = { at: now + delayMs, run };
    agenda.splice(agenda.findLastIndex(({ at }) => at <= item.at) + 1, 0, item);
    return () => (item.run = () => {});
  }
  const latency = () => (random() < 0.05 ? below(300) : below(8));
  const isLost = () => !calm && now < FAULTS_END && random() < 0.15;
  function check(holds, promise) {
    if (!holds) throw new Error(`Seed ${seed}, at ${now} ms: ${promise}`);
  }

  const lanes = Array.from({ length: 1 + below(5) }, () => ({
    pace: { ordered: random() < 0.3, maxConcurrency: 1 + below(3), throttleRate: random() < 0.3 ? 2 + below(5) : null },
    recentSends: [],
    sentAt: [],
    health: initialHealth,
    workerId: null,
    woken: false,
    deliveries: [],
    requests: new Set(),
  }));
  const workerRows = new Map();
  const processes = [];
  const stats = {
    handovers: 0,
    burials: 0,
    requests: 0,
    repeats: 0,
    narrowings: 0,
    followers: 0,
    keysSideBySide: 0,
    atRate: 0,
    releasedWithOutcome: 0,
  };
  let ids = 0;

  function addJob(lane, delayMs = 0) {
    if (isLost()) return;
    after(delayMs + latency(), function take() {
      const taker = pick(processes.filter(({ alive }) => alive));
      if (taker) taker.wake(lane);
      else after(100, take);
    });
  }

  function notify(workerId, lane) {
    if (!isLost()) after(latency(), () => processes.find(({ id }) => id === workerId)?.wake(lane, 'marked'));
  }

  const lineOf = (lane, key) => lane.deliveries.filter((other) => other.key === key && !other.done);

  function lineUp(lane, stuck) {
    for (const { key, seq } of stuck) {
      const [leader, ...rest] = lineOf(lane, key);
      for (const row of rest.filter((other) => other.seq >= seq)) {
        [leader.role, row.role] = ['leads', 'follows'];
        stats.followers++;
      }
    }
  }

  function finish(lane, delivery) {
    const led = !delivery.done && delivery.role === 'leads';
    delivery.done = true;
    const [next] = lineOf(lane, delivery.key);
    if (led && next) next.role = 'leads';
  }

  function startProcess() {
    const skewMs = calm ? 0 : below(6000) - 3000;
    const held = new Map();
    const self = {
      id: `w${ids++}`,
      alive: true,
      frozenUntil: 0,
      wake: (lane, type = 'wake') => here(() => dispatch(lane, { type }))(),
    };
    let [trustedUntil, peers, beatsAbove] = [now + TRUSTED_MS, [], 0];
    workerRows.set(self.id, { id: self.id, beats: 0, lanes: 0 });
    processes.push(self);

    /** Runs in this process: not at all once it is dead, and late while it is frozen. */
    const here = (run) =>
      function guarded(value?) {
        if (self.frozenUntil > now) after(self.frozenUntil - now, () => guarded(value));
        else if (self.alive) run(value);
      };
    /** A statement takes effect some time after it is sent, and is answered some time after that. */
    const ask = (statement, then) =>
      after(latency(), () => {
        const answer = statement();
        after(latency(), () => here(then)(answer));
      });

    function dispatch(lane, event) {
      const own = held.get(lane) ?? { state: UNKNOWN_LANE, inFlight: new Set(), workerId: null };
      const { state, effects } = step(own.state, event);
      if (state?.is !== own.state.is) own.cancel?.();
      if (state) held.set(lane, Object.assign(own, { state }));
      else held.delete(lane);
      for (const effect of effects) run(lane, own, effect);
    }

    function run(lane, own, effect) {
      const later = (delayMs, work) => {
        let cancelled = false;
        after(
          delayMs,
          here(() => cancelled || work()),
        );
        own.cancel = () => (cancelled = true);
      };
      const wake = () => dispatch(lane, { type: 'wake' });
      if (effect.do === 'enqueue') later(latency(), () => beginTurn(lane, own));
      else if (effect.do === 'park') later(below(500), wake);
      else if (effect.do === 'linger') later(below(2) * below(2000), () => dispatch(lane, { type: 'lingered' }));
      else if (effect.do === 'set-timer') later(Math.max(0, effect.at - now - skewMs), wake);
      else release(lane, own, effect, self.id);
    }

    function release(lane, own, { heir, wakeAt }, workerId) {
      function letGo() {
        if (wakeAt) addJob(lane, Math.max(0, wakeAt - now - skewMs));
        const done = heir ? (lane.workerId ?? workerId) === workerId : lane.workerId === workerId && !lane.woken;
        if (done) Object.assign(lane, { workerId: heir ?? null, woken: Boolean(heir) });
        if (done) lane.recentSends = own.recentSends ?? lane.recentSends;
        if (done && heir) {
          notify(heir, lane);
          stats.handovers++;
        }
        return done;
      }
      ask(letGo, (done) => {
        if (done) own.recentSends = null;
        dispatch(lane, { type: 'released', done });
      });
    }

    function beginTurn(lane, own) {
      const [{ claim }, workerId] = [own.state, self.id];
      const end = (how) => dispatch(lane, { type: 'turn-ended', end: how });
      dispatch(lane, { type: 'turn-began' });
      if (!claim) return read(lane, own, end);
      function claimOrMark() {
        if (random() < 0.05) return 'locked';
        lane.workerId ??= workerId;
        lane.woken = lane.workerId !== workerId;
        if (lane.woken) notify(lane.workerId, lane);
        return lane.woken ? 'refused' : 'done';
      }
      ask(claimOrMark, (result) => {
        if (result === 'refused') own.recentSends = null;
        if (result !== 'done') return end({ next: result === 'locked' ? 'claim' : 'not-ours' });
        own.workerId = workerId;
        read(lane, own, end);
      });
    }

    function read(lane, own, end) {
      const omitted = new Set(own.inFlight);
      const select = () => [
        lane.health,
        lane.recentSends,
        lane.deliveries.filter(({ done }) => !done).map((row) => ({ ...row, row })),
      ];
      ask(select, ([health, recentSends, all]) => {
        if (random() < 0.02) return end({ next: 'rest', wakeAt: now + skewMs + 250 });
        if (own.state.stale) return end({ next: 'read' });
        const waiting = all.filter(({ row }) => !omitted.has(row)).sort((a, b) => a.dueAt - b.dueAt);
        const { ordered, maxConcurrency } = lane.pace;
        const room = maxConcurrency - omitted.size;
        const pageOf = ({ priority, role }) => (role === 'follows' ? 'followers' : priority);
        const sizeOf = ({ role }) => (role === 'follows' ? 1 : ordered ? maxConcurrency : Math.max(room, 1));
        const pending = waiting.filter(
          (one) => waiting.filter((other) => pageOf(other) === pageOf(one)).indexOf(one) < sizeOf(one),
        );
        for (const one of ordered ? pending : []) {
          const { key, seq, role } = one;
          one.place = { key, seq, firstSeq: all.find((other) => other.key === key).seq, follows: role === 'follows' };
        }
        const inFlight = { all: omitted.size, recoveries: 0, keys: [...omitted].map(({ key }) => key) };
        const situation = {
          policy: POLICY,
          health,
          pace: lane.pace,
          recentSends: own.recentSends ?? recentSends,
          inFlight,
          pending,
          probe: null,
        };
        const { send } = planTurn(situation, now + skewMs);
        if (send.length > 0 && own.inFlight.size === 0 && random() < 0.1) return end({ next: 'room' });
        for (const { row } of send) request(lane, own, row);
        situation.recentSends = own.recentSends = afterSends(
          lane.pace,
          situation.recentSends,
          send.length,
          now + skewMs,
        );
        const stuck = inTheWay(pending, { pageSize: maxConcurrency, breakerClosed: true });
        if (stuck.length > 0)
          return void ask(
            () => lineUp(lane, stuck),
            () => end({ next: 'read' }),
          );
        const wakeAt = nextWakeAt(situation, now + skewMs);
        const sentAll = wakeAt === null && pending.length < room && pending.every(({ row }) => own.inFlight.has(row));
        end({ next: 'time', wakeAt, sentAll, setAside: false });
      });
    }

    function request(lane, own, delivery) {
      const { workerId } = own;
      const settle = (as) => (own.inFlight.delete(delivery), dispatch(lane, { type: 'settled', as }));
      own.inFlight.add(delivery);
      dispatch(lane, { type: 'sent' });
      if (workerId !== self.id || now >= trustedUntil)
        return void after(
          BEAT_MS,
          here(() => settle('fenced')),
        );

      // What a buried worker still has out may overlap with what its successor sends. Nothing else may.
      const rivals = [...lane.requests].filter((other) => workerRows.has(other.workerId));
      check(lane.workerId === workerId, 'only the holder of a lane sends');
      check(
        rivals.every((other) => other.workerId === workerId),
        'no two holders send',
      );
      check(rivals.length < lane.pace.maxConcurrency, 'the limit on concurrency holds');
      check(!rivals.some((other) => other.delivery === delivery), 'no delivery is out twice');
      if (lane.pace.ordered) {
        const overtaken = lineOf(lane, delivery.key).some(({ seq }) => seq < delivery.seq);
        check(!overtaken && !rivals.some((other) => other.delivery.key === delivery.key), 'order holds in each key');
        stats.keysSideBySide += Number(rivals.length > 0);
      }
      // A worker that dies takes its count of the last second with it.
      lane.sentAt = [...lane.sentAt.filter((at) => at > now - 1000), now];
      check(!calm || lane.sentAt.length <= (lane.pace.throttleRate ?? Infinity), 'the rate holds');
      stats.atRate += Number(calm && lane.sentAt.length === lane.pace.throttleRate);
      check(!calm || !delivery.arrived, 'nothing is repeated without a fault');
      stats.requests++;
      stats.repeats += Number(delivery.arrived);

      const out = { workerId, delivery };
      const succeeded = delivery.attemptCount >= 2 || random() < 0.75;
      delivery.arrived ||= succeeded;
      lane.requests.add(out);
      const [atStart, durationMs] = [own.inFlight.size, random() < 0.2 ? below(2500) : below(40)];
      function learn() {
        const outcome = { kind: 'answered', status: succeeded ? 200 : 500 };
        const sample = {
          outcome,
          durationMs,
          out: { atStart, atEnd: own.inFlight.size },
          ceiling: lane.pace.maxConcurrency,
        };
        const before = limitOf(POLICY, lane.health, lane.pace);
        lane.health = healthAfterSample(POLICY, lane.health, sample);
        stats.narrowings += Number(limitOf(POLICY, lane.health, lane.pace) < before);
      }
      function record(releasing) {
        const fenced = lane.workerId !== workerId;
        if (!fenced) learn();
        lane.requests.delete(out);
        if (succeeded) finish(lane, delivery);
        else if (!fenced)
          Object.assign(delivery, {
            track: 'held',
            attemptCount: delivery.attemptCount + 1,
            dueAt: now + skewMs + below(3000),
          });
        if (fenced || (releasing && lane.woken)) return 'fenced';
        if (releasing) lane.workerId = null;
        stats.releasedWithOutcome += Number(releasing);
        return succeeded ? 'succeeded' : 'failed';
      }
      function answered() {
        if (succeeded && !own.recentSends?.length && random() < 0.7) dispatch(lane, { type: 'accepted' });
        const releasing = own.state.is === 'releasing';
        ask(() => record(releasing), settle);
      }
      after(durationMs, here(answered));
    }

    function sweep() {
      function findNeglected() {
        for (const lane of lanes)
          if (lane.workerId && !workerRows.has(lane.workerId)) Object.assign(lane, { workerId: null, woken: true });
        return lanes.filter(({ workerId, woken, deliveries }) =>
          workerId
            ? workerId === self.id && woken
            : woken || deliveries.some(({ done, dueAt }) => !done && dueAt <= now + skewMs),
        );
      }
      ask(findNeglected, (found) => found.forEach((lane) => dispatch(lane, { type: 'marked' })));
    }

    function beat() {
      const [askedAt, { id }, count] = [now, self, held.size];
      function report() {
        const row = workerRows.get(id);
        if (row) Object.assign(row, { beats: row.beats + 1, lanes: count });
        return row && [...workerRows.values()].filter((other) => other !== row).map((other) => ({ ...other }));
      }
      ask(report, (rows) => {
        after(BEAT_MS, here(beat));
        if (!rows) {
          workerRows.set((self.id = `w${ids++}`), { id: self.id, beats: 0, lanes: 0 });
          trustedUntil = 0;
          for (const lane of [...held.keys()]) dispatch(lane, { type: 'lost' });
          return;
        }
        trustedUntil = askedAt + TRUSTED_MS;
        peers = watchPeers(peers, rows, now);
        for (const peer of silentPeers(peers, askedAt))
          ask(
            () => bury(peer),
            (buried) => buried && sweep(),
          );
        const surplus = surplusOf(held.size, peers, now);
        beatsAbove = surplus ? beatsAbove + 1 : 0;
        if (beatsAbove >= 2)
          for (const lane of [...held.keys()].slice(0, surplus.count))
            dispatch(lane, { type: 'leave', heir: surplus.heir });
      });
    }

    function bury({ id, beats, frozen }) {
      const hasSession = processes.some((other) => other.id === id && other.alive && !other.cutOff);
      if (workerRows.get(id)?.beats !== beats || (hasSession && !frozen)) return false;
      stats.burials++;
      return workerRows.delete(id);
    }

    beat();
    if (!calm)
      after(
        below(SWEEP_MS),
        here(function again() {
          sweep();
          after(SWEEP_MS, here(again));
        }),
      );
  }

  for (let count = 1 + below(2); count > 0; count--) startProcess();
  after(below(FAULTS_END / 2), startProcess);
  let publishedAt = 0;
  for (let count = 2 + below(random() < 0.5 ? 4 : 60); count > 0; count--) {
    publishedAt = Math.min(FAULTS_END, publishedAt + (random() < 0.7 ? below(20) : below(2000)));
    after(publishedAt, () => {
      const lane = pick(lanes);
      const times = { createdAt: now, dueAt: now };
      lane.deliveries.push({
        kind: 'message',
        eventType: 'a',
        track: 'first',
        priority: pick(PRIORITIES),
        seq: lane.deliveries.length,
        key: pick(['', 'a', 'a', 'b', 'c']),
        attemptCount: 0,
        reason: null,
        ...times,
        done: false,
        arrived: false,
      });
      addJob(lane);
    });
  }
  for (let count = calm ? 0 : below(5); count > 0; count--) {
    after(below(FAULTS_END), () => {
      const victim = pick(processes.filter(({ alive }) => alive));
      if (!victim) return;
      if (random() < 0.5) Object.assign(victim, { frozenUntil: now + below(1.5 * FROZEN_MS), cutOff: random() < 0.3 });
      else {
        victim.alive = false;
        after(below(3000), startProcess);
      }
    });
  }

  const ended = () =>
    now > FAULTS_END &&
    lanes.every(({ deliveries, workerId }) => workerId === null && deliveries.every(({ done }) => done));
  while (!ended() && now < MUST_END_BY) {
    const { at, run } = agenda.shift();
    now = at;
    run();
  }
  check(
    lanes.every(({ deliveries }) => deliveries.every(({ arrived }) => arrived)),
    'nothing is lost',
  );
  check(ended(), 'everything ends');
  return stats;
}
