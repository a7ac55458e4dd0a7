import { readFileSync } from 'node:fs';
import semver from 'semver';
import { expect, test } from 'vitest';
import { run } from '@/test/support/command';

const { engines } = JSON.parse(readFileSync('package.json', 'utf8'));
const packages = Object.entries(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages);

test('every Node that the package admits is one that its dependencies admit, and Node 20 is among them', () => {
  const needed = packages.filter(([, each]) => each.engines?.node && !each.dev && !each.devOptional && !each.optional);
  const narrower = needed.filter(([, each]) => !semver.subset(engines.node, each.engines.node));
  expect(narrower.map(([name]) => name)).toEqual([]);
  expect(semver.satisfies('20.19.0', engines.node)).toBe(true);
});

// npm leaves a package out only if every one of its flags is omitted, and `devOptional` stands for both.
test("the Dockerfile's last install leaves out every package that only development needs", () => {
  const install = readFileSync('Dockerfile', 'utf8')
    .match(/npm ci .*/g)
    .at(-1);
  const omits = (kind) => install.includes(`--omit=${kind}`);
  const kept = packages.filter(
    ([, { dev, devOptional }]) => (dev || devOptional) && !(omits('dev') && (dev || omits('optional'))),
  );
  expect(kept.map(([name]) => name)).toEqual([]);
});

test.for(['21.7.3', '22.11.0', '22.12.0'])(
  'the built command runs under Node %s only if the package admits it',
  async (version) => {
    const pose = `Object.defineProperty(process.versions, 'node', { value: '${version}' })`;
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pose)}` };
    const refused = { code: 1, stderr: expect.stringContaining('Teslim needs Node') };
    expect(await run(['--version'], { env })).toMatchObject(
      semver.satisfies(version, engines.node) ? { code: 0 } : refused,
    );
  },
);
