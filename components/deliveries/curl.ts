// curl works these out itself, and a stale one would break the request after any edit of the body.
const COMPUTED_HEADERS = new Set(['content-length', 'host', 'connection']);

/** One word for a POSIX shell, in which nothing is expanded. */
function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function curlCommand(url: string, headers: Record<string, string>, body: string): string {
  return [
    // Without --globoff, curl reads [] and {} in a URL as a pattern.
    `curl --globoff ${quote(url)}`,
    ...Object.entries(headers)
      .filter(([name]) => !COMPUTED_HEADERS.has(name.toLowerCase()))
      .map(([name, value]) => `-H ${quote(value === '' ? `${name};` : `${name}: ${value}`)}`),
    `--data-raw ${quote(body)}`,
  ].join(' \\\n  ');
}
