import { z } from 'zod';
import { SVIX_STATUSES } from '@/lib/attempts/svix-status';
import { COUNTED, MOST_COUNTED } from '@/lib/deliveries/missed';
import { REPLAY_KINDS, type ReplayKind } from '@/lib/recoveries/kinds';
import type { AskedReplay } from '@/lib/recoveries/replay';
import { says } from '@/text/issues';
import { attemptQuery } from './attempt';
import { anyCase, identifier, label, timeIn, timeOut } from './common';
import { countOut, upTo } from './insights';

const period = {
  since: timeIn.describe('Messages published from then on'),
  until: timeIn.optional().describe('And before then. By default, now.'),
};

const inOrder = ({ since, until }: { since?: Date; until?: Date }): boolean => !since || !until || since < until;
const OUT_OF_ORDER = { error: says('not-after-since'), path: ['until'] };

export const replayIn = z.object(period).refine(inOrder, OUT_OF_ORDER).meta({ id: 'ReplayIn' });

export const bulkReplayIn = z
  .object({
    ...period,
    eventTypes: z.array(identifier).max(100).optional(),
    channel: label.optional(),
    tag: label.optional(),
    status: z.int().min(0).max(4).optional().describe('Of its latest delivery here: 0 success, 2 fail, 4 canceled'),
    statusCodeClass: z
      .literal([0, 100, 200, 300, 400, 500])
      .optional()
      .describe("Of that delivery's last attempt: 500 for 5xx, and 0 for no response"),
  })
  .refine(inOrder, OUT_OF_ORDER)
  .meta({ id: 'BulkReplayIn' });

export const replayableQuery = attemptQuery
  .pick({ event_types: true, channel: true, tag: true, status: true, status_code_class: true })
  .extend({
    ...period,
    since: timeIn.optional().describe('By default, as far back as messages are kept'),
    kind: anyCase(z.enum(REPLAY_KINDS)).default('replay-missing'),
    up_to: upTo(COUNTED, MOST_COUNTED).describe('How many messages to look at before it stops'),
  })
  .refine(inOrder, OUT_OF_ORDER);

export const replayableOut = z
  .object({
    replayable: countOut.describe('Messages that the replay would send'),
    unwanted: countOut.describe("Those that it would leave out, because the endpoint's filter turns them away"),
    until: timeOut.describe("As the replay's `until`, this leaves out what is published after the count"),
  })
  .meta({ id: 'ReplayableOut' });

type Fields = Partial<Omit<z.output<typeof bulkReplayIn>, 'statusCodeClass'>> & { statusCodeClass?: number };

export function askedReplayOf(kind: ReplayKind, fields: Fields): AskedReplay {
  const { since, until, eventTypes, channel, tag, status, statusCodeClass } = fields;
  return {
    kind,
    after: since?.getTime() ?? 0,
    before: until?.getTime(),
    eventTypes,
    channel,
    tag,
    status: status === undefined ? undefined : SVIX_STATUSES[status],
    statusClass: statusCodeClass,
  };
}
