import type { RequestOut } from '@/api/schemas/attempt';

const MASK = '***';

// Linux refuses an argument past 128 KiB. The shell's own printf has no such limit.
const MOST_ARGUMENT_BYTES = 100_000;

/** One word for a POSIX shell, in which nothing is expanded. */
function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export interface Curl {
  command: string;
  /** The placeholders in it, which stand for secrets that Teslim never shows. */
  blanks: string[];
}

export function curlFor({ method, url: shownUrl, headers, body }: RequestOut): Curl {
  const blanks: string[] = [];
  function blank(name: string): string {
    blanks.push(`<${name}>`);
    return `<${name}>`;
  }
  const url = new URL(shownUrl);
  const basicAuth = url.username === MASK;
  url.username = '';
  const text = body ?? '';
  const piped = new Blob([text]).size > MOST_ARGUMENT_BYTES;
  const lines = [
    // Without --globoff, curl reads [] and {} in a URL as a pattern.
    `${piped ? `printf %s ${quote(text)} | ` : ''}curl --globoff ${quote(url.href)}`,
    ...(method === 'POST' ? [] : [`-X ${method}`]),
    ...(basicAuth ? [`--user ${quote(blank('user:password'))}`] : []),
    ...Object.entries(headers)
      .filter(([name]) => !basicAuth || name !== 'authorization')
      .map(([name, value]) => `-H ${quote(`${name}: ${value === MASK ? blank(name) : value}`)}`),
    piped ? '--data-binary @-' : `--data-raw ${quote(text)}`,
  ];
  return { command: lines.join(' \\\n  '), blanks };
}
