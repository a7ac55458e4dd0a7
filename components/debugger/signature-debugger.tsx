'use client';

import { useTranslations } from 'next-intl';
import { type ChangeEvent, type ReactNode, useDeferredValue, useEffect, useMemo, useState } from 'react';
import { Banner } from '@/components/ui/banner';
import { Field, Input, Textarea } from '@/components/ui/fields';
import { type Difference, findFaults, type Finding, type Sent, signaturesIn, type Step } from './find-faults';
import { judgePublicKey } from './judge-public-key';
import { isPublicKey, secretIn } from './read-pasted';

/** Writes what cannot be seen, since that is often the difference. */
function visible(text: string): string {
  const marks: Record<string, string> = { ' ': '·', '\n': '↵', '\t': '⇥' };
  return text.replace(
    /[\p{C}\p{Z}]/gu,
    (char) => marks[char] ?? `<U+${char.codePointAt(0)?.toString(16).toUpperCase()}>`,
  );
}

function Excerpts({ difference }: { difference: Difference }): ReactNode {
  const t = useTranslations('receiver.debugger');
  return (
    <>
      <p className="text-xs text-muted">{t('differsAt', { byte: difference.byte })}</p>
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 text-xs leading-5">
        {(['sent', 'seen'] as const).map((side) => (
          <div key={side} className="contents">
            <dt className="text-muted">{t(side)}</dt>
            <dd className="font-mono break-all [font-variant-ligatures:none]">
              {visible(difference.common)}
              <mark className="rounded-sm bg-surface font-semibold text-ink underline">
                {visible(difference[side]) || t('ends')}
              </mark>
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function usePublicKeyFinding({ headers, body }: Sent, key: string): Finding | undefined {
  const [judged, setJudged] = useState<{ key: string; finding: Finding }>();
  useEffect(() => {
    if (!isPublicKey(key)) return;
    let current = true;
    void judgePublicKey({ headers, body }, key).then((finding) => current && setJudged({ key, finding }));
    return () => void (current = false);
  }, [headers, body, key]);
  return judged?.key === key ? judged.finding : undefined;
}

/** What is pasted stays in this component's state: it is in no form, no address and no request. */
export function SignatureDebugger({ headers, body }: Sent): ReactNode {
  const t = useTranslations('receiver.debugger');
  const [pasted, setPasted] = useState<Record<Step, string>>({ headers: '', body: '', secret: '', signature: '' });
  const settled = useDeferredValue(pasted);
  const findings = useMemo(() => findFaults({ headers, body }, settled), [headers, body, settled]);
  const ofPublicKey = usePublicKeyFinding({ headers, body }, secretIn(settled.secret));
  const signedWith = (version: 'v1' | 'v1a'): boolean => signaturesIn({ headers, body }, version).length > 0;

  function field(step: Step, Control: typeof Input | typeof Textarea): ReactNode {
    const finding = findings.find(([each]) => each === step)?.[1] ?? (step === 'secret' && ofPublicKey);
    const texts = step === 'secret' && signedWith('v1a') ? (signedWith('v1') ? 'eitherKey' : 'publicKey') : step;
    const onChange = ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void =>
      setPasted((before) => ({ ...before, [step]: target.value }));
    return (
      <div>
        <Field label={t(`steps.${texts}.label`)} hint={!finding && t(`steps.${texts}.hint`)}>
          {/* Some browsers send what they spell-check to their maker. */}
          <Control
            value={pasted[step]}
            onChange={onChange}
            spellCheck={false}
            autoComplete="off"
            className="font-mono text-xs"
          />
        </Field>
        <div role="status" className="*:mt-2">
          {finding && (
            <Banner
              tone={finding.right ? 'good' : 'bad'}
              title={
                <span className="font-normal">{t(`findings.${finding.is}`, { header: finding.header ?? '' })}</span>
              }
            >
              {finding.difference && <Excerpts difference={finding.difference} />}
            </Banner>
          )}
        </div>
      </div>
    );
  }

  return (
    <div className="grid grid-cols-1 gap-4">
      {field('headers', Textarea)}
      {field('body', Textarea)}
      {field('secret', Input)}
      {/* With a public key, a receiver computes no signature. */}
      {signedWith('v1') && field('signature', Input)}
    </div>
  );
}
