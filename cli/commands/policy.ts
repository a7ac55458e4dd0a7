import { readPolicy } from '@/cli/read-document';
import { contractOf } from '@/policy/contract/contract';
import { markdownOf } from '@/policy/contract/markdown';
import { warningsOf } from '@/policy/contract/warnings';
import { compilePolicy } from '@/policy/schema';
import type { Language } from '@/text/translator';

export async function showPolicy(given: string, { lang, json }: { lang: Language; json?: boolean }): Promise<void> {
  const { name, document } = await readPolicy(given);
  const contract = contractOf(name, document, lang);
  const warnings = warningsOf(compilePolicy(document), lang);
  if (json) return console.log(JSON.stringify({ ...contract, warnings }));
  process.stdout.write(markdownOf(contract));
  // They are for the policy's author, so they stay out of a contract that is piped into a file.
  for (const { path, text } of warnings) console.error(`warning: ${path}: ${text}`);
}
