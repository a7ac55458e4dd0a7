export const APP_ROLES = ['developer', 'read-only'] as const;
export type AppRole = (typeof APP_ROLES)[number];
export type Role = 'operator' | AppRole;

export const PASSWORD_LENGTH = { min: 8, max: 256 };

/**
 * Whether a caller may let others into an application, or shut them out.
 * A token or a portal link may not: what it handed out would outlive its own expiry or revocation.
 */
export function mayGrantAccess(caller: { kind: string; operator: boolean }, role: AppRole | undefined): boolean {
  return caller.operator || (caller.kind === 'user' && role === 'developer');
}
