/** The parts of an application's portal that an operator can hide. Without the rest, nothing could be mended. */
export const SECTIONS = [
  'hooks',
  'alerts',
  'events',
  'policy',
  'lab',
  'guide',
  'members',
  'tokens',
  'audit',
  'settings',
] as const;
export type Section = (typeof SECTIONS)[number];

/** The guide has no route of its own, and Settings has only a field. */
const ROUTES: [Section, RegExp][] = [
  ['hooks', /^\/app\/\{app_id\}\/hook(-decision)?(\/|$)/],
  ['alerts', /^\/app\/\{app_id\}\/alert-channel(\/|$)/],
  ['events', /\/event-type(\/|$)/],
  ['policy', /^\/policy(\/|$)/],
  ['lab', /\/endpoint\/\{endpoint_id\}\/trace$/],
  ['members', /^\/app\/\{app_id\}\/(member|invitation)(\/|$)/],
  ['tokens', /^\/app\/\{app_id\}\/token(\/|$)/],
  ['audit', /^\/app\/\{app_id\}\/audit$/],
];

export function sectionOfRoute(path: string): Section | undefined {
  return ROUTES.find(([, pattern]) => pattern.test(path))?.[0];
}

/** The fields of an application that its developers may change, by the section that has them. */
export const SECTION_OF_FIELD: Record<string, Section> = {
  name: 'settings',
  contactEmails: 'alerts',
  language: 'alerts',
};

/** The first words of the audit log's actions that tell what a section holds. */
export const ACTIONS_OF_SECTION: Partial<Record<Section, string[]>> = {
  hooks: ['hook'],
  alerts: ['alert-channel'],
  members: ['member', 'invitation'],
  tokens: ['token'],
};

export function sectionOfPage(path: string): Section | undefined {
  const page = /^\/app\/[^/]+\/([^/?#]+)/.exec(path)?.[1];
  return SECTIONS.find((section) => section === page);
}

/** An operator sees everything. The lab shows policies, so it goes with them. */
export function closedTo(caller: { operator: boolean }, hidden: readonly Section[]): Section[] {
  if (caller.operator) return [];
  return SECTIONS.filter((section) => hidden.includes(section) || (section === 'lab' && hidden.includes('policy')));
}
