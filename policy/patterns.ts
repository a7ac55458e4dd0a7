/** Whether an event type fits a pattern, in which `*` stands for one or more characters, dots included. */
export function matchesPattern(pattern: string, eventType: string): boolean {
  if (!pattern.includes('*')) return pattern === eventType;
  // Taking each literal part at its first possible place needs no backtracking, which a regular expression would do.
  const [head = '', ...parts] = pattern.split('*');
  const tail = parts.pop() ?? '';
  if (!eventType.startsWith(head)) return false;
  let end = head.length;
  for (const part of parts) {
    const start = eventType.indexOf(part, end + 1);
    if (start <= end) return false;
    end = start + part.length;
  }
  return eventType.length - tail.length > end && eventType.endsWith(tail);
}

export function matchesAny(patterns: readonly string[], eventType: string): boolean {
  return patterns.some((pattern) => matchesPattern(pattern, eventType));
}
