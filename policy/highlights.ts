import { type Node, parseTree } from 'jsonc-parser';
import { shorten } from './shorten';

/** A part of a payload that tells a person which message this is. `pointer` is a JSON Pointer (RFC 6901). */
export type Highlight = { label: string; pointer: string };

export type HighlightValue = { label: string; value: string };

export const JSON_POINTER = /^(\/([^~/]|~[01])*)*$/;

const VALUE_LENGTH = 100;

function childOf(node: Node | undefined, key: string): Node | undefined {
  if (node?.type === 'array') return /^(0|[1-9]\d*)$/.test(key) ? node.children?.[Number(key)] : undefined;
  if (node?.type !== 'object') return undefined;
  // Of two equal keys, JSON.parse keeps the last.
  return node.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

export function nodeAt(tree: Node | undefined, pointer: string): Node | undefined {
  const keys = pointer.split('/').slice(1);
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')).reduce(childOf, tree);
}

/** The highlights that this payload has, each on one short line. A number keeps the digits that it was published with. */
export function highlightsOf(payloadText: string, highlights: readonly Highlight[]): HighlightValue[] {
  if (highlights.length === 0) return [];
  const tree = parseTree(payloadText);
  return highlights.flatMap(({ label, pointer }) => {
    const node = nodeAt(tree, pointer);
    if (!node || node.type === 'null') return [];
    const text =
      node.type === 'string' ? String(node.value) : payloadText.slice(node.offset, node.offset + node.length);
    return [{ label, value: shorten(text, VALUE_LENGTH) }];
  });
}
