// Ends the process under a Node that Teslim does not run on. It also runs before anything is installed or built.
import { readFileSync } from 'node:fs';

// Each part of `engines` is `^major.minor` or `>=major`.
const { engines } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const [major, minor] = process.versions.node.split('.').map(Number);
const admitted = engines.node.split('||').some((part) => {
  const [leastMajor, leastMinor] = part.match(/\d+/g).map(Number);
  return part.includes('>=') ? major >= leastMajor : major === leastMajor && minor >= leastMinor;
});
if (!admitted) {
  console.error(`Teslim needs Node ${engines.node}, and this is ${process.version}. Node 24 is the one to install.`);
  process.exit(1);
}
