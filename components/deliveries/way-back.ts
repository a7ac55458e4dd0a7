import { IS_FRAMED } from '@/components/shell/embedded';

/** Where a list stands: the row that it is pinned to, and how many pages it has. */
export interface ListPlace {
  view: string;
  pin: { id: string; createdAt: string };
  pageCount: number;
}

interface Left {
  href: string;
  place: ListPlace | null;
}

// Per tab, and still there after a reload.
const keyOf = (appPath: string): string => `list:${appPath}`;

// A frame may be refused storage, and would share it with the frames beside it.
const leftInFrame = new Map<string, Left>();

function read(appPath: string): Left | null {
  if (IS_FRAMED) return leftInFrame.get(appPath) ?? null;
  return JSON.parse(sessionStorage.getItem(keyOf(appPath)) ?? 'null') as Left | null;
}

function write(appPath: string, left: Left): void {
  if (IS_FRAMED) leftInFrame.set(appPath, left);
  else sessionStorage.setItem(keyOf(appPath), JSON.stringify(left));
}

/** Notes the list that the viewer is leaving for one of its rows. */
export function leaveList(appPath: string, place: ListPlace | null): void {
  write(appPath, { href: location.pathname + location.search, place });
}

/** The address of the list that the viewer last left, with its filters. */
export function listHref(appPath: string): string {
  return read(appPath)?.href ?? `${appPath}/deliveries`;
}

export function placeLeftIn(appPath: string, view: string): ListPlace | null {
  const place = read(appPath)?.place;
  return place?.view === view ? place : null;
}

/** A place is returned to once. Later visits start at the newest row. */
export function forgetPlace(appPath: string): void {
  const left = read(appPath);
  if (left) write(appPath, { ...left, place: null });
}
