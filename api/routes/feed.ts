import { z } from 'zod';
import { route } from '@/api/route';
import { anyCase, pageOut, pageQuery } from '@/api/schemas/common';
import { messageOut, showOwnMessage } from '@/api/schemas/message';
import { mapPage } from '@/lib/base/db/paging';
import { readFeed } from '@/lib/messages/feed';

export const feedRoutes = [
  route({
    method: 'get',
    path: '/app/{app_id}/feed',
    summary: 'Pull messages in the order of publishing',
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery.extend({
      start: anyCase(z.enum(['oldest', 'now']))
        .default('oldest')
        .describe('Where to begin without an iterator'),
    }),
    response: pageOut(messageOut),
    handle: async ({ ctx, scope, query }) =>
      mapPage(await readFeed(ctx, scope, query), (message) => showOwnMessage(message)),
  }),
];
