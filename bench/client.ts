import { Pool } from 'undici';
import { newPayload } from './receiver';
import type { Fleet } from './seed';
import { OPERATOR_KEY } from './stage';

export const HEADERS = { authorization: `Bearer ${OPERATOR_KEY}`, 'content-type': 'application/json' };

/** An operator's program, on kept-alive connections. Any answer but a success ends the benchmark. */
export class Client {
  private readonly pool: Pool;
  private published = 0;

  constructor(origin: string) {
    this.pool = new Pool(origin);
  }

  async call(method: string, path: string, body?: string): Promise<string> {
    const response = await this.pool.request({ method, path: `/api/v1${path}`, headers: HEADERS, body });
    const text = await response.body.text();
    if (response.statusCode >= 300) throw new Error(`${method} ${path} answered ${response.statusCode}: ${text}`);
    return text;
  }

  /** To each of the fleet's applications in turn. */
  publish({ name, size }: Fleet): Promise<string> {
    const body = `{"eventType":"order.created","payload":${newPayload()}}`;
    return this.call('POST', `/app/app_${name}_${this.published++ % size}/msg`, body);
  }
}

/** How long each of `count` calls takes, one after another, after a fifth as many to warm up. */
export async function timeEach(count: number, call: () => Promise<unknown>): Promise<number[]> {
  const durationsMs: number[] = [];
  for (let index = -Math.ceil(count / 5); index < count; index++) {
    const start = performance.now();
    await call();
    if (index >= 0) durationsMs.push(performance.now() - start);
  }
  return durationsMs;
}
