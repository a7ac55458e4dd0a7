/** The page of an application in the portal that `path` names: its id or uid, and the rest, with any query. */
export type AppPage = { app: string; rest: string };

const SOME_ORIGIN = 'http://portal.invalid';

/** Null unless a browser would stay inside one application, whatever dots, slashes or escapes the path has. */
export function appPageOf(path: string): AppPage | null {
  const url = path.startsWith('/') && URL.canParse(path, SOME_ORIGIN) ? new URL(path, SOME_ORIGIN) : null;
  const [, app, rest = ''] = /^\/app\/([^/]+)(.*)$/.exec(url?.pathname ?? '') ?? [];
  if (url?.origin !== SOME_ORIGIN || !app || /%2f|%5c/i.test(url.pathname)) return null;
  return { app, rest: rest + url.search + url.hash };
}

/** Where `next` leads in this application, or null if it leads anywhere else. */
export function pathInside({ id, uid }: { id: string; uid?: string | null }, next: string): string | null {
  const page = appPageOf(next);
  return page && (page.app === id || page.app === uid) ? `/app/${id}${page.rest}` : null;
}

/** The operator's page that lets someone in to `path`. Null without such a page, or for a path outside of any application. */
export function entryLink(template: string | null | undefined, path: string): string | null {
  const page = appPageOf(path);
  if (!template || !page) return null;
  const values: Record<string, string> = { '{appId}': page.app, '{next}': `/app/${page.app}${page.rest}` };
  return new URL(template.replace(/\{appId\}|\{next\}/g, (name) => encodeURIComponent(values[name] ?? ''))).href;
}
