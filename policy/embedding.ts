/** The pages that a named origin may frame: an application's own, a link's landing, and what is public anyway. */
export function isFrameable(path: string): boolean {
  return /^\/(link$|app\/.|contract\/.|catalog(\/|$))/.test(path);
}

/** An operator's key and a user's sign-in reach further than one application, so no other site's page may use them. */
export function mayCallFromPage(caller: { kind: string; operator: boolean; keyApp: object | null }): boolean {
  return caller.kind !== 'user' && !caller.operator && caller.keyApp === null;
}
