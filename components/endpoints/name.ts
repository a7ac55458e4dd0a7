/** Leaves out `https://`, which nearly all have. A plain `http://` stays in sight. */
export function shortUrl(url: string): string {
  return url.replace(/^https:\/\//, '');
}

export function endpointName({ description, url }: { description: string; url: string }): string {
  return description || shortUrl(url);
}
