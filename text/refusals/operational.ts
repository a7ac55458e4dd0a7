import type { Wordings } from './wording';

export const OPERATIONAL = {
  'not-operational-type': {
    kind: 'invalid',
    en: 'matches no operational event. They are: {types}',
    tr: 'hiçbir operasyonel olaya uymuyor. Olaylar şunlar: {types}',
  },
} as const satisfies Wordings;
