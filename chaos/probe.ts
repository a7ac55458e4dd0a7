import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { HEADERS } from '@/bench/client';
import type { Member } from './cluster';
import type { Probe } from './ledger';

const PAUSE_MS = 500;

async function ask({ http, pid }: Member, asked: Probe['asked']): Promise<Probe> {
  const request =
    asked === 'ready'
      ? { method: 'GET', path: '/api/v1/ready' }
      : { method: 'PUT', path: `/api/v1/app/${randomUUID()}`, headers: HEADERS, body: '{"name":"probe"}' };
  const response = await http.request(request).catch(() => null);
  await response?.body.dump();
  return { pid, asked, status: response?.statusCode ?? null };
}

/** For that long, asks each process whether it is ready, and each web process for a write that is no publish. */
export async function probe(members: Member[], lengthMs: number): Promise<Probe[]> {
  const probes: Probe[] = [];
  for (const endAt = Date.now() + lengthMs; Date.now() < endAt; await sleep(PAUSE_MS)) {
    const writes = members.filter(({ role }) => role === 'web').map((web) => ask(web, 'write'));
    probes.push(...(await Promise.all([...members.map((member) => ask(member, 'ready')), ...writes])));
  }
  return probes;
}
