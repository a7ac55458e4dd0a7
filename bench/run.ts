// npm run bench [-- SECTION… --rounds N]. docs/performance.md has the method.
import { cpus, totalmem } from 'node:os';
import { options } from './options';
import { clientCertificates } from './sections/certificates';
import { cluster } from './sections/cluster';
import { costs } from './sections/costs';
import { drainFew, drainFull, drainMany, drainSlow } from './sections/drain';
import { gate } from './sections/gate';
import { idle, retryLateness } from './sections/idle';
import { importing } from './sections/import';
import { lists } from './sections/lists';
import { memory } from './sections/memory';
import { neighbours } from './sections/neighbours';
import { ordering } from './sections/ordering';
import { latency, sustained } from './sections/publish';
import { retraction } from './sections/retraction';
import { validated } from './sections/catalog';
import { filtered, scripted } from './sections/shaping';
import { simulation } from './sections/simulate';
import { disk, snapshot } from './sections/storage';
import { traces } from './sections/traces';
import { upgrade } from './sections/upgrade';
import { openStage, type Stage } from './stage';

const SECTIONS: Record<string, [title: string, run: (stage: Stage) => Promise<void>]> = {
  drain: ['Drain a backlog on 100 endpoints', drainFew],
  retry: ['How late an idle system starts a retry', retryLateness],
  endpoints: ['Drain a backlog on 20,000 endpoints', drainMany],
  publish: ['Publish over HTTP through to arrival, sustained', sustained],
  latency: ['Publish to arrival at 200 a second', latency],
  neighbours: ['Publish to arrival beside a demanding neighbour', neighbours],
  retraction: ['Hold, retract and release 100,000 wrong messages over 1,000 applications, in one round', retraction],
  slow: ['A slow receiver on 200 endpoints', drainSlow],
  filter: ['Publish with a payload filter at every endpoint', filtered],
  validation: ['Publish with a schema that rejects', validated],
  script: ['Drain with a small script at every endpoint', scripted],
  certificates: ['Drain over TLS, with and without client certificates', clientCertificates],
  ordering: ['Drain 10 ordered endpoints, by their ordering keys', ordering],
  traces: ['Drain with traces sampled at 1%', traces],
  gate: ['A gate call', gate],
  disk: ['Disk for a first-try success', disk],
  snapshot: ['A delivery while another session holds a snapshot', snapshot],
  memory: ['Worker memory by backlog', memory],
  lists: ['Lists, charts and the overview by table size', lists],
  costs: ['Buffers for each call: with some data, with 100 times as much, and the ratio', costs],
  retention: ['Drain beside stored deliveries and retention', drainFull],
  idle: ['An idle worker by endpoint count', idle],
  simulate: ['A simulation by its messages', simulation],
  import: ['An import by its endpoints, in one round', importing],
  cluster: ['How a delivery’s work divides on a Citus cluster', cluster],
  upgrade: ['The upgrade from release 0.1, killed six times, in one round', upgrade],
};

const asked = options.sections;
const unknown = asked.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`There is no section "${unknown}". There are: ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(1);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
console.log(
  `Each figure is the median of ${options.rounds} ${options.rounds === 1 ? 'round' : 'rounds'}, with the least and the most.`,
);

const stage = await openStage();
try {
  for (const [name, [title, run]] of Object.entries(SECTIONS)) {
    if (asked.length > 0 && !asked.includes(name)) continue;
    console.log(`\n${title} (${name})`);
    await run(stage);
  }
} finally {
  await stage.close();
}
process.exit();
