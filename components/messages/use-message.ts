'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import type { MessageOut } from '@/api/schemas/message';
import { apiText } from '@/components/data/api';

export interface Message extends Omit<MessageOut, 'payload'> {
  /** As it was published. Null once erased. */
  payload: string | null;
}

/** The payload is cut out of the answer's text, because parsing it would round its long numbers. */
export function useMessage(route: string): UseQueryResult<Message> {
  return useQuery({
    queryKey: [route, 'text'],
    queryFn: async () => {
      const text = await apiText('GET', route);
      const tree = parseTree(text);
      const node = tree && findNodeAtLocation(tree, ['payload']);
      const message = JSON.parse(text) as MessageOut;
      return {
        ...message,
        payload: node && !message.erased ? text.slice(node.offset, node.offset + node.length) : null,
      };
    },
  });
}
