import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as engine from '@prisma/schema-engine-wasm/schema_engine_bg';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { PACKAGE_ROOT } from '@/lib/base/package-root';

// Prisma's own schema engine, in its WebAssembly build: `prisma migrate` would download a native one.

const SCHEMA_DIR = join(PACKAGE_ROOT, 'prisma/schema');

// The adapter cannot decode the catalog's types "char" and name[], so they are shown to it as text and text[].
const SHOWN_AS: Record<number, number> = { 18: 25, 1003: 1009 };

class CatalogClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    this.connection.prependListener('rowDescription', ({ fields }: { fields: pg.FieldDef[] }) => {
      for (const field of fields) field.dataTypeID = SHOWN_AS[field.dataTypeID] ?? field.dataTypeID;
    });
  }
}

async function loadEngine(): Promise<void> {
  // Where the engine reports a panic.
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  const dir = dirname(createRequire(import.meta.url).resolve('@prisma/schema-engine-wasm/schema_engine_bg'));
  const { instance } = await WebAssembly.instantiate(readFileSync(join(dir, 'schema_engine_bg.wasm')), {
    './schema_engine_bg.js': engine as WebAssembly.ModuleImports,
  });
  (engine as unknown as { __wbg_set_wasm(exports: object): void }).__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
}

const loaded = loadEngine();

// The engine panics on reading a check or a constraint trigger through the adapter, and Prisma's language has neither to compare.
const DROP_CHECKS = `do $$ declare found record; begin
  for found in select conrelid::regclass as owner, conname, contype from pg_constraint
    where contype in ('c', 't') and connamespace = 'teslim'::regnamespace
  loop
    execute format(case found.contype when 'c' then 'alter table %s drop constraint %I' else 'drop trigger %2$I on %1$s' end,
      found.owner, found.conname);
  end loop;
end $$`;

/** The SQL that would turn a scratch database into what prisma/schema describes, or null where they agree. */
export async function schemaDiff(url: string): Promise<string | null> {
  await loaded;
  const client = new pg.Client(url);
  await client.connect();
  await client.query(DROP_CHECKS).finally(() => client.end());
  const files = readdirSync(SCHEMA_DIR).map((name) => ({
    path: name,
    content: readFileSync(join(SCHEMA_DIR, name), 'utf8'),
  }));
  const config = {
    connectionString: url,
    options: '-c search_path=teslim',
    Client: CatalogClient,
    allowExitOnIdle: true,
  };
  const schemaEngine = await engine.SchemaEngine.new(
    { datamodels: files.map(({ path, content }) => [path, content]) },
    () => {},
    bindMigrationAwareSqlAdapterFactory(new PrismaPg(config, { schema: 'teslim' })),
  );
  const { exitCode, stdout } = await schemaEngine.diff({
    from: { tag: 'schemaDatasource', files, configDir: SCHEMA_DIR },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? null : stdout;
}
