import type { Wordings } from './wording';

export const POLICIES = {
  'no-policy': { kind: 'not-found', en: 'There is no policy "{name}".', tr: '“{name}” diye bir politika yok.' },
  'no-public-contract': {
    kind: 'not-found',
    en: 'There is no public contract "{name}".',
    tr: '“{name}” diye herkese açık bir sözleşme yok.',
  },
  'preset-not-deletable': {
    kind: 'conflict',
    en: '"{name}" is a preset, which cannot be deleted.',
    tr: '“{name}” hazır bir politikadır ve silinemez.',
  },
  'default-policy': {
    kind: 'conflict',
    en: '"{name}" is TESLIM_DEFAULT_POLICY.',
    tr: '“{name}”, TESLIM_DEFAULT_POLICY ile varsayılan politika olarak ayarlanmış.',
  },
  'policy-in-use': {
    kind: 'conflict',
    en: '"{name}" is in use (applications: {applications}, endpoints: {endpoints}). Give those another policy first.',
    tr: '“{name}” kullanımda ({applications} uygulama, {endpoints} endpoint). Önce onlara başka bir politika verin.',
  },
  'unknown-policy': {
    kind: 'invalid',
    en: 'There is no policy "{name}". The presets are {presets}.',
    tr: '“{name}” diye bir politika yok. Hazır politikalar: {presets}.',
  },
  'preset-read-only': {
    kind: 'conflict',
    en: '"{name}" is a preset. Save your copy under another name.',
    tr: '“{name}” hazır bir politikadır. Kopyanızı başka bir adla kaydedin.',
  },
  'retention-too-short': { kind: 'invalid', en: 'must be at least {least}', tr: 'en az {least} olmalı' },
} as const satisfies Wordings;
