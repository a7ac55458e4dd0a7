/**
 * Where a table lives on a Citus cluster.
 *
 * - `distributed`: by `app_id`, so that all of an application's rows are in one shard. Every key starts with that column.
 * - `reference`: copied to every server, for joins. To write or lock a row takes every node, and the whole table's turn.
 * - `local`: on the coordinator. A transaction that also writes to a node commits in two phases.
 * - `local-plain`: there too, but unknown to Citus, which then limits no statement and ties no commit to the nodes'.
 *   For what may be lost or made again. The queue's tables are of this kind.
 */
export type Placement = 'distributed' | 'reference' | 'local' | 'local-plain';

export type Placements = Record<Placement, string[]>;

export const PLACEMENTS: Placements = {
  distributed: [
    'endpoint',
    'lane',
    'unwell_lane',
    'hook',
    'history_entry',
    'certificate_expiry',
    'message',
    'numbering',
    'cap',
    'pending_delivery',
    'finished_delivery',
    'separate_attempt',
    'request_template',
    'scripted_request',
    'counter',
    'census',
    'recovery',
    'hastening',
    'expiry',
    'receipt',
    'imported_endpoint',
  ],
  reference: ['application', 'policy', 'event_type', 'setting'],
  local: [
    'account',
    'member',
    'token',
    'link',
    'audit_entry',
    'audit_address',
    'idempotent_answer',
    // One key can stand for a batch to many applications.
    'publish_key',
    // It commits with the tables of whoever calls `teslim.publish`, and holds a row only until a worker has seen it.
    'outbox',
    'alert_channel',
    'alert_event',
    'waiting_alert',
    'hold',
    'retraction',
    'retraction_part',
    'chore',
  ],
  'local-plain': [
    'worker',
    'process',
    'wake_note',
    'rate_window',
    'public_contract',
    'catalog_warning',
    '_prisma_migrations',
  ],
};
