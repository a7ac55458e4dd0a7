import type { RawJson } from './raw-json';
import type { BodyOf } from './routes';
import type { MessageOut } from './signatures';

/** Without a map of your own from event types to payloads, any type takes any payload. */
export type AnyEvents = Record<string, unknown>;

type Fields = Omit<BodyOf<'POST /msg/batch'>['messages'][number], 'eventType' | 'payload'>;

/** One of the map's event types, with its payload. `RawJson` sends JSON text that you already have, byte for byte. */
type Event<Events> = {
  [Type in keyof Events & string]: { eventType: Type; payload: Events[Type] | RawJson };
}[keyof Events & string];

export type Message<Events = AnyEvents> = Fields & Event<Events>;

/** What `teslim.publish` takes in SQL. With `ifExists`, an unknown application gives null and no error. */
export type SqlMessage<Events = AnyEvents> = Event<Events> &
  Pick<Fields, 'appId' | 'eventId' | 'id' | 'channels' | 'tags' | 'orderingKey'> & { ifExists?: boolean };

/** A stored message. Its payload is not sent back. */
export type Published = Omit<MessageOut, 'payload'>;
