/**
 * The recorded answers that a later release has changed on purpose. `changelog` is a phrase of the entry that gives
 * the upgrade step, and `amend` turns a recorded outcome into today's, or returns nothing if it is not the one meant.
 */
export const BREAKS = {
  '0.1.0': [
    {
      changelog: 'Reusing an `Idempotency-Key` for another request',
      amend: ({ key, body }, outcome) =>
        key === 'the-order' && body.includes('5555') && { ...outcome, status: 409, answer: { code: 'conflict' } },
    },
    {
      changelog: '`{"expired":true}`',
      amend: ({ call }, outcome) =>
        call.startsWith('GET /app/lale/msg/') &&
        outcome.answer.payload === null && {
          ...outcome,
          answer: { ...outcome.answer, payload: { expired: true }, erased: true },
        },
    },
    {
      changelog: "A feed's iterator also says which message it follows",
      amend: ({ call }, outcome) => {
        if (call !== 'GET /app/lale/feed') return;
        const { iterator: _, ...answer } = outcome.answer;
        return { ...outcome, answer };
      },
    },
    {
      changelog: 'An attempt shows `***` for every custom header',
      amend: (_, outcome) =>
        outcome.answer?.attempts && {
          ...outcome,
          answer: JSON.parse(JSON.stringify(outcome.answer).replaceAll('"x-shop":"lale"', '"x-shop":"***"')),
        },
    },
    {
      changelog: 'Test takes its type from the catalog',
      amend: ({ call }, outcome) =>
        call.endsWith('/pos/test') && {
          ...outcome,
          received: outcome.received.map(({ headers, body, ...request }) => ({
            ...request,
            headers: { ...headers, 'teslim-event-type': 'order.created', 'content-length': '122' },
            body: body.replace('message.delivered', 'order.created').replace('{"test":true}', '{"order":1}'),
          })),
        },
    },
  ],
};
