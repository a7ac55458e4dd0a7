import { isUniqueViolation } from '@/lib/base/db/faults';
import type { Prisma, User } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import type { Instant } from '@/policy/time';

export type NewUser = Pick<User, 'email'> & Partial<Pick<User, 'passwordHash' | 'identity' | 'verified'>>;

/** Never touches an account that exists. */
export async function createUser(db: Prisma.TransactionClient, user: NewUser, now: Instant): Promise<User> {
  try {
    return await db.user.create({ data: { id: newId('usr', now), createdAt: new Date(now), ...user } });
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw new Refusal('account-exists', { email: user.email }).at('email');
  }
}
