import type { Transaction } from '@/lib/base/db/database';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import type { ProxyFault } from '@/lib/engine/send/proxy';
import { wants } from '@/policy/alerts/audience';
import type { ProxyFacts } from '@/policy/alerts/facts';
import type { ProxyFaultReason } from '@/policy/proxy-answer';
import { type Instant, SECOND_MS } from '@/policy/time';

export type StoredProxyFault = { reason: ProxyFaultReason; code: string; since: Instant };

/** The setting that is there while the proxy fails. Whichever process adds or removes it tells the operator. */
const NAME = 'proxy-fault';

// A proxy that works now and then is no news each time.
const REST_MS = 10 * SECOND_MS;

const LOCK_OPERATOR_CHANNELS = `
  select id, triggers from teslim.alert_channel where app_id is null and refused_at is null order by id for no key update`;

export async function readProxyFault({ db, settings }: Context): Promise<StoredProxyFault | null> {
  const stored = settings.proxyUrl && (await db.prisma.setting.findUnique({ where: { name: NAME } }));
  return stored ? (JSON.parse(stored.value) as StoredProxyFault) : null;
}

async function alertOperator({ prisma, sql }: Transaction, facts: ProxyFacts, raisedAt: Date): Promise<void> {
  const channels = await sql<{ id: string; triggers: string[] }>(LOCK_OPERATOR_CHANNELS);
  const ids = channels.filter(({ triggers }) => wants(triggers, facts)).map(({ id }) => id);
  await prisma.waitingAlert.createMany({
    data: ids.map((channelId) => ({ channelId, appId: '', trigger: facts.trigger, facts, raisedAt })),
  });
  await prisma.alertChannel.updateMany({ where: { id: { in: ids }, dueAt: null }, data: { dueAt: raisedAt } });
  await addJobs(sql, [{ task: 'alerts', payload: {} }]);
}

function store({ db, clock }: Context, fault: ProxyFault | null): Promise<void> {
  const now = clock.now();
  return db.transaction(async (tx) => {
    if (!fault) {
      const [ended] = await tx.sql<{ value: string }>('delete from teslim.setting where name = $1 returning value', [
        NAME,
      ]);
      if (!ended) return;
      const { since } = JSON.parse(ended.value) as StoredProxyFault;
      return alertOperator(tx, { trigger: 'proxy-restored', since }, new Date(now));
    }
    const { reason, code } = fault;
    const data = { name: NAME, value: JSON.stringify({ reason, code, since: now } satisfies StoredProxyFault) };
    const { count } = await tx.prisma.setting.createMany({ data, skipDuplicates: true });
    if (count > 0) await alertOperator(tx, { trigger: 'proxy-failing', reason, code, since: now }, new Date(now));
  });
}

/** Tells the operator when the proxy fails, and when it works again. Returns the function that stops it. */
export function watchProxy(ctx: Context): () => Promise<void> {
  const { log, clock, sender } = ctx;
  let latest: ProxyFault | null = null;
  let logged: string | undefined;
  // An earlier process may have left a fault, which its restart has mended.
  let [mayBeStored, unsaved] = [true, false];
  let saving: Promise<void> | null = null;
  let cancelRest: (() => void) | null = null;

  function endRest(): void {
    cancelRest = null;
    // This process may have nothing more to send, and the others do not know that there is a fault to end.
    if (latest && !unsaved) sender.proxy?.recheck();
    save();
    if (latest) cancelRest ??= clock.after(REST_MS, endRest);
  }

  function save(): void {
    if (!unsaved || saving || cancelRest) return;
    const fault = latest;
    if (fault?.reason !== logged) {
      if (fault) log.error({ reason: fault.reason }, `${fault.message} Deliveries wait. Check TESLIM_PROXY_URL.`);
      else log.info('The proxy works again');
    }
    if (fault ?? logged) cancelRest = clock.after(REST_MS, endRest);
    [logged, unsaved, mayBeStored] = [fault?.reason, false, fault !== null];
    saving = store(ctx, fault)
      .catch((err: unknown) => {
        log.warn({ err }, 'Could not note the state of the proxy');
        unsaved = true;
        cancelRest ??= clock.after(REST_MS, endRest);
      })
      .finally(() => ((saving = null), save()));
  }

  function hear(fault: ProxyFault | null): void {
    latest = fault;
    unsaved ||= fault !== null || mayBeStored;
    save();
  }

  sender.proxy?.on('used', hear);
  return async () => {
    sender.proxy?.off('used', hear);
    unsaved = false;
    await saving;
    cancelRest?.();
  };
}
