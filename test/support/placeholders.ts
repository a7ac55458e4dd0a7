/** The arguments and tags of an ICU message. Its braces alternate: an argument, a branch of it, an argument. */
export function placeholdersOf(text: string): string[] {
  const names = new Set<string>();
  let depth = 0;
  for (const [token, argument, tag] of text.replace(/'[{}<][^']*'/g, '').matchAll(/\{\s*(\w*)|\}|<(\w+)>/g)) {
    if (tag) names.add(`<${tag}>`);
    else if (token === '}') depth--;
    else if (++depth % 2 === 1) names.add(argument);
  }
  return [...names].sort();
}
