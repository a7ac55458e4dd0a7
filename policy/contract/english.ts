const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

/** Everything that a contract or a warning says. Text between backticks is shown as code. */
export const ENGLISH = {
  title: (name: string): string => `Delivery contract: ${name}`,
  facts: { attempts: 'Attempts', window: 'Retry window', timeout: 'Timeout', success: 'Success' },

  answers: {
    title: 'What counts as delivered',
    success: (statuses: string, timeout: string): string =>
      `A delivery succeeds when your endpoint answers ${statuses} within ${timeout}. That time includes the name lookup and the connection, so answer first and do the work afterwards.`,
    permanent: (statuses: string): string => `An answer of ${statuses} ends the delivery at once, with no retry.`,
    others: 'Any other status is a failed attempt, and so is a timeout or a network error. Redirects are not followed.',
    abort:
      'A failed answer with the header `webhook-delivery: abort-message` ends the delivery at once, with no retry.',
  },

  retries: {
    title: 'Retries',
    once: 'A delivery gets one attempt. If that fails, the delivery is dead.',
    schedule: (attempts: number, window: string): string =>
      `A delivery gets up to ${counted(attempts, 'attempt')} over ${window}. If the last one fails, the delivery is dead.`,
    steady: (wait: string): string => `Each wait is ${wait}, counted from the end of the failed attempt.`,
    growing: (first: string, factor: string, max: string | null): string =>
      `The first wait is ${first}, and each later one is ${factor} times the one before${max ? `, up to ${max}` : ''}. A wait is counted from the end of the failed attempt.`,
    listed: 'A wait is counted from the end of the failed attempt.',
    columns: ['Attempt', 'Wait before it', 'Time since the first'],
    jitter: (share: string): string => `Each wait varies at random by up to ${share}, either way.`,
    ceiling: (age: string): string => `No retry is scheduled for a time when the delivery would be older than ${age}.`,
    retryAfter: (longest: string, usual: string): string =>
      `A \`Retry-After\` header on a 429 or 503 can lengthen a wait, up to ${longest}. A 429 also holds back every delivery to the endpoint for that long (${usual} without the header), and does not count towards the breaker's failure rate.`,
    noRetryAfter: 'A `Retry-After` header has no effect.',
  },

  breaker: {
    title: 'Circuit breaker',
    none: 'There is no breaker: failures of other deliveries do not hold a delivery back.',
    opens: 'The breaker opens, and requests to your endpoint stop, when:',
    onDead: (count: number): string => `${counted(count, 'delivery in a row is', 'deliveries in a row are')} dead.`,
    onRate: (window: string, attempts: number, share: string): string =>
      `The last ${window} saw at least ${counted(attempts, 'attempt')}, and the share that failed has reached ${share}.`,
    hold: 'While the breaker is open, deliveries wait. Waiting uses up no attempts.',
    skip: 'While the breaker is open, new deliveries are skipped, and are sent only if you recover them. Those already in retry wait, which uses up no attempts.',
    expires: (age: string): string => `A delivery that is still waiting at the age of ${age} is dead.`,
    probe: (cooldown: string, max: string): string =>
      `After ${cooldown}, one delivery is tried as a probe. Each failed probe doubles that time, up to ${max}.`,
    steadyProbe: (cooldown: string): string =>
      `After ${cooldown}, one delivery is tried as a probe, and again that long after each probe that fails.`,
    closes: 'Any success closes the breaker, and what was waiting is sent.',
  },

  disabling: {
    title: 'Disabling, and the way back',
    never: 'This policy never disables an endpoint.',
    when: 'Your endpoint is disabled when:',
    onTime: (time: string): string => `The breaker has been open for ${time} without a break.`,
    onProbe: (time: string): string => `A probe fails after the breaker has been open for ${time} without a break.`,
    onGone: 'It answers `410`.',
    onAsked: 'It answers with the header `webhook-delivery: disable`, whatever the status.',
    effect: 'Its pending and new deliveries are then skipped. You can still read the messages from the feed.',
    activate: 'To come back, press Activate in the portal.',
    activateOrTest: 'To come back, press Activate in the portal, or send a Test that succeeds.',
    recover: 'Nothing is sent again until you recover what was missed.',
  },

  cap: {
    title: 'Volume cap',
    none: 'There is no cap on volume.',
    classes:
      "New deliveries to all of your application's endpoints are counted by the minute. A message belongs to the first class that matches its type.",
    columns: ['Class', 'Event types', 'Deliveries a minute'],
    over: (delay: string): string =>
      `A delivery over the cap moves to the first minute with room. If that is more than ${delay} away, it is dropped. Retries, redeliveries and recoveries are not counted.`,
  },

  lifecycle: {
    title: 'Lifecycle events',
    exempt: (types: string): string => `Events that match ${types} are never capped, and never skipped by the breaker.`,
  },

  notices: {
    title: 'Notices',
    toAll: 'Every endpoint of your application gets these webhooks about delivery, whatever its filter.',
    toSubscribers: 'An endpoint gets these webhooks about delivery if its filter names them, or `delivery.*`.',
    columns: ['Event type', 'Sent when'],
    degraded: 'The breaker opens.',
    restored: 'The breaker closes, or a disabled endpoint is enabled again.',
    disabled: 'This policy disables an endpoint.',
    throttled: 'The cap drops a delivery. At most one a minute for each class.',
  },

  receiving: {
    title: 'Receiving safely',
    envelope: 'A new endpoint gets a JSON body with `id`, `type`, `timestamp`, and the payload under `data`.',
    payload: 'A new endpoint gets the payload alone as the body.',
    svix: 'A new endpoint gets the payload alone as the body, with `svix-*` headers beside the standard ones.',
    verify: 'Verify `webhook-signature` against the raw body, as Standard Webhooks describes.',
    duplicates:
      'A message can arrive more than once, and out of order. Its `webhook-id` never changes, so store the ids that you have handled and de-duplicate on them.',
  },

  warnings: {
    ceilingCutsRetries: (ceiling: string, reached: number, attempts: number): string =>
      `The ceiling of ${ceiling} is shorter than the retries: only ${reached} of ${attempts} attempts can happen.`,
    successIsFailure: (statuses: string): string =>
      `${statuses} counts as success, so a failing receiver loses messages unnoticed.`,
    refuses200: '`200` does not count as success, and most receivers answer with it.',
    permanentPasses: (statuses: string): string =>
      `${statuses} is permanent, so a receiver that is only restarting loses its messages without a retry.`,
    retryAfterUnreachable: '`429` is permanent, so its `Retry-After` can never delay a retry.',
    cooldownPastCeiling: (cooldown: string, ceiling: string): string =>
      `The cooldown of ${cooldown} outlasts the ceiling of ${ceiling}: whatever waits when the breaker opens expires before the first probe.`,
    disabledBeforeProbe: (openFor: string, cooldown: string): string =>
      `An endpoint is disabled after ${openFor}, before its first probe at ${cooldown}.`,
    disabledBeforeBreaker: (count: number): string =>
      `${counted(count, 'dead delivery in a row disables', 'dead deliveries in a row disable')} an endpoint, so a run of dead deliveries never gets to open the breaker.`,
    skipsLongerThanRetries: (window: string, cooldown: string): string =>
      `Retries last ${window}, but an open breaker skips new deliveries for at least ${cooldown}. A short outage can lose more with the breaker than without.`,
    classUnreachable: (name: string): string =>
      `The cap class ${name} never applies: earlier classes or lifecycle events take all of its types.`,
    delayUnderMinute: 'The longest delay is under a minute, so a burst over the cap is dropped rather than delayed.',
    delayPastCeiling: (delay: string, ceiling: string): string =>
      `The cap can delay a delivery by ${delay}, which leaves no time to retry before the ceiling of ${ceiling}.`,
  },
};

export type Sentences = typeof ENGLISH;
