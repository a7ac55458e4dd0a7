import type { Service } from '@/lib/alerts/services/service';
import { type Alert, applicationField, type Field, fieldsOf, pathOf } from './describe';
import type { Words } from './words';

export type Text = { subject: string; body: string };

export type Style = Pick<Service, 'maxLength' | 'escape'> & {
  words: Words;
  linkTo: (path: string) => string | undefined;
};

const ADVICE: Record<string, 'activate' | 'recover' | 'speedUp' | 'renew' | 'checkProxy'> = {
  disabled: 'activate',
  expiring: 'recover',
  behind: 'speedUp',
  certificate: 'renew',
  'proxy-failing': 'checkProxy',
};

const labelled = ({ label, value }: Field): string => `${label}: ${value}`;

function bodyOf({ escape = String }: Style, paragraphs: (string | undefined)[][]): string {
  return paragraphs
    .map((lines) => lines.flatMap((line) => (line ? escape(line) : [])).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export function composeAlert(style: Style, alert: Alert): Text {
  const { words, linkTo } = style;
  const title = words.t(`titles.${alert.facts.trigger}`);
  const adviceKey = ADVICE[alert.facts.trigger];
  const advice = adviceKey && words.t(adviceKey);
  const fields = fieldsOf(words, alert);
  const write = (): string => bodyOf(style, [[title], fields.map(labelled), [advice, linkTo(pathOf(alert))]]);
  // Highlights, the last first, give way before anything else does.
  while (write().length > style.maxLength && fields.length > 0) {
    fields.splice(
      fields.findLastIndex(({ role }) => role === 'named'),
      1,
    );
  }
  return { subject: `${title} · ${applicationField(words, alert.app.name).value}`, body: write() };
}

function digestLine(words: Words, alert: Alert): string {
  const { trigger } = alert.facts;
  const parts = fieldsOf(words, alert).flatMap((field) => {
    if (field.role === 'detail') return [];
    return field.role === 'named' ? labelled(field) : field.value;
  });
  return trigger === 'dead' ? `• ${parts.join(' · ')}` : [words.t(`titles.${trigger}`), ...parts].join(' · ');
}

/** Lists as many of `total` alerts as fit, and reads no more of them than that. `path` is the portal's page for them all. */
export async function composeDigest(
  style: Style,
  alerts: AsyncIterable<Alert> | Iterable<Alert>,
  { total, path }: { total: number; path: string },
): Promise<Text> {
  const { words, linkTo } = style;
  const subject = words.t('digest', { count: total });
  const write = (lines: string[]): string => {
    const rest = total > lines.length ? words.t('more', { count: total - lines.length }) : undefined;
    return bodyOf(style, [[subject], [...lines, rest], [linkTo(path)]]);
  };
  const lines: string[] = [];
  for await (const alert of alerts) {
    const line = digestLine(words, alert);
    if (write([...lines, line]).length > style.maxLength) break;
    lines.push(line);
  }
  return { subject, body: write(lines) };
}

export function composeTest(style: Style, appName?: string): Text {
  const { words } = style;
  const application = appName && labelled(applicationField(words, appName));
  return {
    subject: words.t('testTitle'),
    body: bodyOf(style, [[words.t('testTitle')], [application, words.t('testBody')]]),
  };
}
