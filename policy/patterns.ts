/** Whether an event type fits a pattern, in which `*` stands for one or more characters, dots included. */
export function matchesPattern(pattern: string, eventType: string): boolean {
  let star = pattern.indexOf('*');
  if (star === -1) return pattern === eventType;
  const lastStar = pattern.lastIndexOf('*');
  const tail = pattern.slice(lastStar + 1);
  if (pattern.length > eventType.length || !eventType.startsWith(pattern.slice(0, star)) || !eventType.endsWith(tail)) {
    return false;
  }
  // Taking each literal part at its first possible place needs no backtracking, which a regular expression would do.
  let end = star;
  while (star < lastStar) {
    const part = pattern.slice(star + 1, pattern.indexOf('*', star + 1));
    const start = eventType.indexOf(part, end + 1);
    if (start <= end) return false;
    end = start + part.length;
    star += part.length + 1;
  }
  return eventType.length - tail.length > end;
}

export function matchesAny(patterns: readonly string[], eventType: string): boolean {
  return patterns.some((pattern) => matchesPattern(pattern, eventType));
}
