'use client';

import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { useMemo } from 'react';
import type { MessageOut } from '@/api/schemas/message';
import { useReadText } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';

export interface Message extends Omit<MessageOut, 'payload'> {
  /** As it was published. Null once erased. */
  payload: string | null;
}

/** The payload is cut out of the answer's text, because parsing it would round its long numbers. */
function messageIn({ answer, text }: { answer: MessageOut; text: string }): Message {
  const tree = parseTree(text);
  const node = tree && findNodeAtLocation(tree, ['payload']);
  return { ...answer, payload: node && !answer.erased ? text.slice(node.offset, node.offset + node.length) : null };
}

export function useMessage(id: string): { data: Message | undefined; error: Error | null; refetch: () => unknown } {
  const { data, error, refetch } = useReadText('/app/{app_id}/msg/{msg_id}', {
    params: { ...useApp().params, msg_id: id },
  });
  return { data: useMemo(() => data && messageIn(data), [data]), error, refetch };
}
