'use client';

import { useMemo, useState } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { check, type Mistake } from '@/policy/mistakes';
import { compilePolicy, type PolicyDocument, policyDocument, sameRules } from '@/policy/schema';
import { type Draft, draftOfJson, type Place } from './draft';

type Work = {
  /** The stored policy that the typing began from. */
  base: PolicyOut;
  /** While the JSON is broken, what it last was. */
  draft: Draft;
  /** The JSON as typed, until the form changes the draft. */
  json: { text: string; brokenAt: Place | null } | null;
  /** Goes up whenever the inputs must show a draft that was not typed into them. */
  round: number;
};

export type Drafting = Work & {
  /** The newest that is known of the policy. Its version is not that of `base` once someone else has changed it. */
  stored: PolicyOut;
  /** Undefined while there is a mistake. */
  document: PolicyDocument | undefined;
  mistakes: Mistake[];
  edited: boolean;
  setDraft: (draft: Draft) => void;
  setJson: (text: string) => void;
  /** Drops the typed work. */
  startFrom: (policy: PolicyOut) => void;
  /** Keeps the typed work, which may then replace what is stored. */
  keep: () => void;
};

/** A policy's typed work. It follows the stored policy until something is typed. */
export function useDraft(read: PolicyOut): Drafting {
  const [work, setWork] = useState<Work>({ base: read, draft: read.document, json: null, round: 0 });
  // A save's answer is newer than `read`, until that has been read again.
  const [known, setKnown] = useState({ read, stored: read });
  if (known.read !== read) setKnown({ read, stored: read });

  const { value, mistakes = [] } = useMemo(() => check(policyDocument, work.draft), [work.draft]);
  const document = work.json?.brokenAt ? undefined : value;
  const edited = !document || !sameRules(compilePolicy(document), compilePolicy(work.base.document));

  function startFrom(policy: PolicyOut): void {
    setKnown({ read, stored: policy });
    setWork({ base: policy, draft: policy.document, json: null, round: work.round + 1 });
  }
  if (!edited && known.read === read && known.stored.version !== work.base.version) startFrom(known.stored);

  return {
    ...work,
    stored: known.stored,
    document,
    mistakes,
    edited,
    setDraft: (draft) => setWork({ ...work, draft, json: null }),
    setJson(text) {
      const parsed = draftOfJson(text);
      if ('draft' in parsed) setWork({ ...work, draft: parsed.draft, json: { text, brokenAt: null } });
      else setWork({ ...work, json: { text, brokenAt: parsed.brokenAt } });
    },
    startFrom,
    keep: () => setWork({ ...work, base: known.stored }),
  };
}
