import type { Caller } from '@/lib/access/caller';
import { closedSections } from '@/lib/access/sections';
import { type AuditAddress, type AuditEntry, Prisma } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { firstIdAt } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { MASK } from '@/lib/engine/send/check-url';
import {
  type ActorKind,
  type Changes,
  ERASED,
  foldAddress,
  putAddresses,
  type Sight,
  sightOf,
  takeAddresses,
} from '@/policy/audit';
import { ACTIONS_OF_SECTION } from '@/policy/sections';

export type AuditFilter = {
  actorKind?: ActorKind;
  actorId?: string;
  actorName?: string;
  sessionId?: string;
  ip?: string;
  /** A whole action, or its first words: `endpoint.secret` finds `endpoint.secret.read`. */
  action?: string;
  appId?: string;
  targetId?: string;
  /** The name of a field in `changes`, or its first word: `headers` finds `headers.x-key`. */
  changed?: string;
  after?: Date;
  before?: Date;
};

export type ShownEntry = Pick<AuditEntry, 'id' | 'at' | 'ip' | 'action' | 'appId' | 'targetId'> & {
  actor: { kind: ActorKind | 'operator'; id: string | null; name: string | null; sessionId: string | null };
  appName: string | null;
  changes: Changes;
};

export type StoredEntry = AuditEntry & { addresses: AuditAddress[] };

type Where = Prisma.AuditEntryWhereInput;

/** The entry with the addresses that it names back in their places. */
export function withAddresses({ addresses, ...entry }: StoredEntry, shown = true): AuditEntry {
  const { actorName, sessionId, targetId, changes, edits } = entry;
  const byPlace = new Map(addresses.map(({ place, address }) => [place, shown ? address : MASK]));
  const texts = { actorName, sessionId, targetId, changes, edits };
  return { ...entry, ...putAddresses(texts, (place) => byPlace.get(place) ?? ERASED) };
}

function show(entry: AuditEntry, sight: Sight, appName: string | null): ShownEntry {
  const { id, at, action, appId, targetId } = entry;
  const what = { id, at, action, appId, appName, targetId, changes: entry.changes as Changes };
  if (entry.byOperator && !sight.operators) {
    return { ...what, actor: { kind: 'operator', id: null, name: null, sessionId: null }, ip: null };
  }
  const [ip, sessionId] = sight.origins ? [entry.ip, entry.sessionId] : [null, null];
  return {
    ...what,
    actor: { kind: entry.actorKind as ActorKind, id: entry.actorId, name: entry.actorName, sessionId },
    ip,
  };
}

/** An address in the text is looked for where addresses are kept. The actor's name comes first in an entry. */
function textIs(column: 'actorName' | 'sessionId', text: string, sight: Sight): Where {
  const { rest, addresses } = takeAddresses(text);
  if (addresses.length === 0) return { [column]: text };
  if (!sight.addresses) return NOTHING;
  const named = addresses.map((address, place) => ({
    addresses: { some: { folded: foldAddress(address), place: column === 'actorName' ? place : undefined } },
  }));
  return { [column]: column === 'actorName' ? rest : { contains: '{@' }, AND: named };
}

const NOTHING: Where = { id: { in: [] } };

function whereOf(filter: AuditFilter, sight: Sight): Where[] {
  const { actorKind, actorId, actorName, sessionId, ip, action, appId, targetId, changed, after, before } = filter;
  // A filter finds nothing by what its caller is not shown, or it would tell them.
  if ((ip ?? sessionId) && !sight.origins) return [NOTHING];
  const asksWho = actorKind ?? actorId ?? actorName ?? sessionId ?? ip;
  const parts: (Where | false | '' | undefined)[] = [
    { actorKind, actorId, ip, appId, targetId, readers: { in: sight.readers } },
    asksWho && !sight.operators && { byOperator: false },
    actorName && textIs('actorName', actorName, sight),
    sessionId && textIs('sessionId', sessionId, sight),
    action && { OR: [{ action }, { action: { startsWith: `${action}.` } }] },
    changed && { OR: [{ changes: { path: [changed], not: Prisma.AnyNull } }, { groups: { has: changed } }] },
    after && { id: { gte: firstIdAt('aud', after.getTime()) } },
    before && { id: { lt: firstIdAt('aud', before.getTime()) } },
  ];
  return parts.filter((part) => typeof part === 'object');
}

/** Newest first. Anyone but an operator must have access to the application that the filter names. */
export async function listEntries(
  ctx: Context,
  caller: Caller,
  filter: AuditFilter,
  request: PageRequest,
): Promise<Page<ShownEntry>> {
  const { prisma } = ctx.db;
  const sight = sightOf(caller, caller.roles.get(filter.appId ?? ''));
  const closed = (await closedSections(ctx, caller)).flatMap((section) => ACTIONS_OF_SECTION[section] ?? []);
  const NOT = closed.map((thing) => ({ action: { startsWith: `${thing}.` } }));
  return readPage(
    request,
    ({ id }) => id,
    async ({ order, past, take }) => {
      const entries = await prisma.auditEntry.findMany({
        where: { id: past, AND: whereOf(filter, sight), NOT },
        include: { addresses: true },
        orderBy: { id: order },
        take,
      });
      const apps = await prisma.application.findMany({
        where: { id: { in: entries.flatMap(({ appId }) => appId ?? []) }, deletedAt: null },
        select: { id: true, name: true },
      });
      const names = new Map(apps.map(({ id, name }) => [id, name]));
      return entries.map((entry) =>
        show(withAddresses(entry, sight.addresses), sight, names.get(entry.appId ?? '') ?? null),
      );
    },
  );
}
