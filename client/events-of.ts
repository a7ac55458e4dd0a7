type PayloadOf<Webhook> = Webhook extends { post: { requestBody: { content: { 'application/json': infer Payload } } } }
  ? Payload
  : unknown;

/** The map from event types to payloads, from the `webhooks` that openapi-typescript makes of the catalog. */
export type EventsOf<Webhooks> = { [Type in keyof Webhooks]: PayloadOf<Webhooks[Type]> };
