export const MAX_PAYLOAD_BYTES = 1024 * 1024;
export const MAX_PAYLOAD_DEPTH = 128;
export const MAX_BATCH_MESSAGES = 1000;
export const MAX_BATCH_BYTES = 16 * 1024 * 1024;
