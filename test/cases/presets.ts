import presets from './presets.json';

/** The schedules in presets.json, and the one rule that Svix publishes apart from its schedule. */
export const PUBLISHED_PRESETS = { ...presets, svix: { ...presets.svix, deliveryControl: true } };
