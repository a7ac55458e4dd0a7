import { shorten } from '@/policy/shorten';

type Path = (string | number)[];

/** How a payload breaks its schema. `general` is `path` with `*` for each step that the schema does not name. */
export type Breach = {
  reason:
    | 'payload-lacks-field'
    | 'payload-extra-field'
    | 'payload-breaks-rule'
    | 'payload-check-too-slow'
    | 'payload-check-busy';
  path: Path;
  general: Path;
  rule?: string;
};

/** Such as `payload.items[2].sku`. */
export function fieldText(path: Path): string {
  return shorten(`payload${path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('')}`, 500);
}
