import { openContext } from '@/cli/open-context';
import { preparePortal } from '@/cli/portal';
import { serve, serveMonitoring } from '@/cli/server';
import { DEFAULT_DATA_DIR } from '@/cli/server-file';
import { type Teardown, withTeardown } from '@/cli/teardown';
import { hasOperator } from '@/lib/accounts/create-operator';
import { CommandError } from '@/lib/base/errors';
import { adoptSecret } from '@/lib/base/secrets/check-secret';
import { readSettings, readVariables } from '@/lib/base/settings';
import type { Context } from '@/lib/context';
import { keepReporting } from '@/lib/monitoring/processes';
import { startWorker } from '@/worker/start';

export type ListenOptions = { port?: number; host?: string };

export const NO_OPERATOR = 'There is no operator yet. Make one with: teslim admin create-operator you@example.com';

async function openShared(command: string, teardown: Teardown): Promise<Context> {
  if (!readVariables(process.env).DATABASE_URL) {
    throw new CommandError(
      'invalid',
      `\`teslim ${command}\` needs DATABASE_URL. For the embedded database, run \`teslim start\`.`,
    );
  }
  const { ctx } = await openContext(readSettings(process.env), { dir: DEFAULT_DATA_DIR, mayCreate: [] }, teardown);
  teardown.add(await keepReporting(ctx, command));
  if (!(await hasOperator(ctx))) ctx.log.warn(NO_OPERATOR);
  return ctx;
}

export async function web({ port, host }: ListenOptions): Promise<void> {
  await withTeardown(async (teardown) => {
    const ctx = await openShared('web', teardown);
    const server = await serve(ctx, { port: port ?? ctx.settings.port, host: host ?? ctx.settings.host });
    teardown.add(server.close);
    await preparePortal(server.server);
    await adoptSecret(ctx);
    ctx.log.info({ url: server.url }, 'web is running');
    await teardown.stopped;
    ctx.log.info('stopping');
  });
}

export async function worker({ port, host }: ListenOptions): Promise<void> {
  await withTeardown(async (teardown) => {
    const ctx = await openShared('worker', teardown);
    const server = port === undefined ? null : await serveMonitoring(ctx, { port, host: host ?? ctx.settings.host });
    teardown.add(() => server?.close());
    const running = await startWorker(ctx);
    teardown.add(() => running.stop());
    await adoptSecret(ctx);
    ctx.log.info({ url: server?.url }, 'worker is running');
    await teardown.stopped;
    ctx.log.info('stopping');
  });
}
