/** Each kind of recovery, by the name of its route, with the name of Svix's background task for it. */
export const TASKS = {
  recover: 'endpoint.recover',
  'replay-missing': 'endpoint.replay',
  'bulk-replay': 'endpoint.bulk-replay',
} as const;

export type RecoveryKind = keyof typeof TASKS;

/** These go through messages, in the order of publishing. Recover goes through failed deliveries. */
export const REPLAY_KINDS = ['replay-missing', 'bulk-replay'] as const satisfies RecoveryKind[];
export type ReplayKind = (typeof REPLAY_KINDS)[number];
