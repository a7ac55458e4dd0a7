import type { EventTypeIn } from '@/api/schemas/event-type';

/** What a receiver does with one request. `status` null cuts the connection. */
export type Answer = { status: number | null; afterMs: number; body?: string; headers?: Record<string, string> };

export type Occasion = {
  /** How long before the demo was first started. Live traffic is at less than zero. */
  hoursAgo: number;
  eventType: string;
};

export type DemoEndpoint = {
  uid: string;
  description: string;
  filterTypes?: string[];
  answer(occasion: Occasion): Answer;
};

export type DemoEvent = Omit<EventTypeIn, 'schemas'> & {
  /** Its share of the application's traffic. Zero for a type that only a burst sends. */
  weight: number;
  /** Also makes the catalog's example, from which its schema is derived. */
  payload(): Record<string, unknown>;
};

export type DemoHook = {
  name: string;
  endpoint: string;
  kind: 'gate' | 'action';
  failMode: 'open' | 'closed';
  payload(): Record<string, unknown>;
};

/** One application of the demo, with its traffic and what goes wrong at its receivers. */
export type Story = {
  uid: string;
  name: string;
  policy: string;
  events: DemoEvent[];
  endpoints: DemoEndpoint[];
  hooks: DemoHook[];
  /** At the busiest time of day. */
  messagesPerHour: number;
  bursts: { hoursAgo: number; eventType: string; count: number }[];
};
