import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { make, tokenOf } from '@/test/access/calls';

export const svgLogo = (inside = '<circle cx="12" cy="12" r="10" fill="#0a7d55"/>') =>
  `data:image/svg+xml;base64,${btoa(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">${inside}</svg>`)}`;

/** `token` is the answer's, and `framed` the one in its URL, which a frame calls with. */
export async function portalLink(world, app, body = {}) {
  const { url, token } = await make(world, `/auth/app-portal-access/${app.id}`, body);
  return { url, token, framed: tokenOf(url) };
}

// The second frame has the sandbox that the docs give.
const SANDBOX = `sandbox="${/`(allow-scripts .*?)`/.exec(readFileSync('docs/embedding.md', 'utf8'))[1]}"`;

/** The operator's own site. `localhost` is another site than the portal's 127.0.0.1. */
export async function startSite() {
  let frames: string[] = [];
  const server = createServer((_, response) => {
    const body = frames.map(
      (url, index) =>
        `<iframe src="${url.replaceAll('&', '&amp;')}" width="1200" height="760" ${index === 1 ? SANDBOX : ''}></iframe>`,
    );
    response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' });
    response.end(`<!doctype html><link rel="icon" href="data:,"><title>Dashboard</title>${body.join('')}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return {
    origin: `http://localhost:${(server.address() as AddressInfo).port}`,
    show: (...urls: string[]) => void (frames = urls),
  };
}

export const BRAND = { name: 'Acme', logo: svgLogo(), color: '#ffe01b', returnUrl: 'https://acme.example/home' };

/** A named site, and links that lead to the portal's port. */
export async function embed(world, portal) {
  const site = await startSite();
  Object.assign(world.ctx.settings, { embedOrigins: [site.origin], headerPrefix: 'Acme', url: portal.url });
  await world.succeed('PUT', '/branding', BRAND);
  return site;
}

export const frameOf = (page, index = 0) => page.locator('iframe').nth(index).contentFrame();
export const inFrame = (frame, work) => frame.locator('html').evaluate(work);

/** All that a reader or a screen reader meets, with what is folded away. */
export const wordsOf = (frame) =>
  inFrame(frame, (html) => {
    const copy = html.cloneNode(true);
    for (const unseen of copy.querySelectorAll('script, style')) unseen.remove();
    return copy.outerHTML;
  });
