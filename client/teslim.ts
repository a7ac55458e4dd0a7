import type { AnyEvents, Message, Published, SqlMessage } from './message';
import { publishIn, type Transaction } from './publish-in';
import type { AnswerOf, Arguments, BodyOf, Call, RequestOf } from './routes';
import type { ApplicationOut, EndpointOut, ErrorOut, MessageOut } from './signatures';
import { type AnyRequest, type CallOptions, createTransport, type Send, type TeslimOptions } from './transport';

type BatchRow = Published | { error: ErrorOut };

function withoutPayload({ payload, ...message }: MessageOut): Published {
  return message;
}

/** Teslim's API. `Events` maps each of your event types to the type of its payload. A refusal is an `ApiError`. */
export class Teslim<Events = AnyEvents> {
  private readonly send: Send;

  constructor(options: TeslimOptions) {
    this.send = createTransport(options);
  }

  /** Calls any route, named as in the OpenAPI document: `call('GET /app/{app_id}', { params: { app_id } })`. */
  call<Name extends Call>(name: Name, ...request: Arguments<RequestOf<Name> & CallOptions>): Promise<AnswerOf<Name>>;
  call(name: Call, request?: object): Promise<unknown> {
    return this.json(name, request);
  }

  /** Like `call`, but gives the answer's text, in which a payload's long numbers are not rounded. */
  callText<Name extends Call>(name: Name, ...request: Arguments<RequestOf<Name> & CallOptions>): Promise<string>;
  callText(name: string, request?: object): Promise<string> {
    return this.send(name, request);
  }

  /** When it returns, the message and its deliveries are committed. */
  async publish({ appId, ...body }: Message<Events>, options?: CallOptions): Promise<Published> {
    const request = { ...options, params: { app_id: appId }, query: { with_content: false }, body };
    return withoutPayload(await this.json('POST /app/{app_id}/msg', request));
  }

  /** Publishes up to 1,000 messages, all or none. */
  publishBatch(messages: Message<Events>[], options?: CallOptions & { partial?: false }): Promise<Published[]>;
  /** With `partial`, stores the good ones, and gives an `error` in the place of each bad one. */
  publishBatch(messages: Message<Events>[], options: CallOptions & { partial: boolean }): Promise<BatchRow[]>;
  async publishBatch(
    messages: Message<Events>[],
    { partial, ...options }: CallOptions & { partial?: boolean } = {},
  ): Promise<BatchRow[]> {
    const request = { ...options, query: { with_content: false, partial }, body: { messages } };
    const { data } = await this.json('POST /msg/batch', request);
    return data.map((row) => ('error' in row ? row : withoutPayload(row)));
  }

  /** The function `publishIn`, with this client's event types. It makes no request. */
  publishIn(tx: Transaction, message: SqlMessage<Events> & { ifExists?: false }): Promise<string>;
  publishIn(tx: Transaction, message: SqlMessage<Events>): Promise<string | null>;
  publishIn(tx: Transaction, message: SqlMessage<Events>): Promise<string | null> {
    return publishIn<Events>(tx, message);
  }

  /** Makes or replaces the application that has this uid, your own name for a customer. */
  putApplication(appId: string, body: BodyOf<'PUT /app/{app_id}'>, options?: CallOptions): Promise<ApplicationOut> {
    return this.json('PUT /app/{app_id}', { ...options, params: { app_id: appId }, body });
  }

  /** Makes or replaces the application's endpoint that has this uid. */
  putEndpoint(
    appId: string,
    endpointId: string,
    body: BodyOf<'PUT /app/{app_id}/endpoint/{endpoint_id}'>,
    options?: CallOptions,
  ): Promise<EndpointOut> {
    const params = { app_id: appId, endpoint_id: endpointId };
    return this.json('PUT /app/{app_id}/endpoint/{endpoint_id}', { ...options, params, body });
  }

  /** A link that lets a customer into their application's portal, with no account. */
  portalLink(
    appId: string,
    body: BodyOf<'POST /auth/app-portal-access/{app_id}'> = {},
    options?: CallOptions,
  ): Promise<AnswerOf<'POST /auth/app-portal-access/{app_id}'>> {
    return this.json('POST /auth/app-portal-access/{app_id}', { ...options, params: { app_id: appId }, body });
  }

  private async json<Name extends Call>(name: Name, request?: AnyRequest): Promise<AnswerOf<Name>> {
    const text = await this.send(name, request);
    return (text === '' ? undefined : JSON.parse(text)) as AnswerOf<Name>;
  }
}
