import type { Prisma } from '@/lib/base/db/generated/client';
import { newestExamples } from '@/policy/event-schemas';

/** The examples of an event type's newest schema, each as it was typed. None, for a type that is not in the catalog. */
export async function examplesOf(prisma: Prisma.TransactionClient, name: string): Promise<string[]> {
  const type = await prisma.eventType.findUnique({ where: { name }, select: { schemas: true } });
  return newestExamples(type?.schemas);
}
