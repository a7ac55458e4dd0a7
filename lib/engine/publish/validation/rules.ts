import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { newestSchema } from '@/policy/event-schemas';
import type { Validation } from '@/policy/schemas/limits';
import { type Instant, SECOND_MS } from '@/policy/time';
import { type Schema, schemaOf } from './queue';

/** A setting that every change of the catalog gives a new value. */
export const CATALOG_VERSION = 'catalog-version';

const READ_AHEAD_MS = SECOND_MS;
const TRUSTED_MS = 5 * SECOND_MS;

const READ_VERSION = `select value from teslim.setting where name = '${CATALOG_VERSION}'`;

export async function catalogVersion({ db }: Context): Promise<string> {
  return (await db.sql<{ value: string }>(READ_VERSION))[0]?.value ?? '';
}

/** The catalog as publishing needs it. A schema is read when its type is first published. */
export class Rules {
  private readonly schemas = new Map<string, Promise<Schema | undefined>>();

  constructor(
    private readonly ctx: Context,
    readonly version: string,
    readonly validations: Map<string, Validation>,
  ) {}

  schemaFor(name: string): Promise<Schema | undefined> {
    const schema = this.schemas.get(name) ?? this.read(name);
    this.schemas.set(name, schema);
    return schema;
  }

  private async read(name: string): Promise<Schema | undefined> {
    try {
      const type = await this.ctx.db.prisma.eventType.findUnique({ where: { name }, select: { schemas: true } });
      const text = newestSchema(type?.schemas);
      return text === undefined ? undefined : schemaOf(text);
    } catch (error) {
      this.schemas.delete(name);
      throw error;
    }
  }
}

/** Steady publishing never waits for it: it is read again in the background. */
class RulesCache {
  private known: { rules: Rules; at: Instant } | undefined;
  private reading: Promise<Rules> | undefined;

  constructor(private readonly ctx: Context) {}

  get(): Rules | Promise<Rules> {
    const ageMs = Math.abs(this.ctx.clock.now() - (this.known?.at ?? Infinity));
    if (!this.known || ageMs >= TRUSTED_MS) return (this.reading ??= this.read());
    // Should that go on failing, a publish soon waits for it, and reports why.
    if (ageMs >= READ_AHEAD_MS && !this.reading) (this.reading = this.read()).catch(() => {});
    return this.known.rules;
  }

  private async read(): Promise<Rules> {
    const { ctx } = this;
    try {
      const [at, version] = [ctx.clock.now(), await catalogVersion(ctx)];
      let rules = this.known?.rules;
      if (rules?.version !== version) {
        const types = await ctx.db.sql<{ name: string; validation: Validation }>(
          'select name, validation from teslim.event_type',
        );
        rules = new Rules(ctx, version, new Map(types.map(({ name, validation }) => [name, validation])));
      }
      this.known = { rules, at };
      return rules;
    } finally {
      this.reading = undefined;
    }
  }
}

const holderOf = perContext((ctx) => ({
  cache: new RulesCache(ctx),
  renew(): void {
    this.cache = new RulesCache(ctx);
  },
}));

export const rulesOf = (ctx: Context): Rules | Promise<Rules> => holderOf(ctx).cache.get();

/** After this process has changed the catalog. Others notice within five seconds. */
export const forgetRules = (ctx: Context): void => holderOf(ctx).renew();
