const LOGGED_PROGRESS_MS = 5000;

/** A terminal's line is rewritten. A log gets a new one every few seconds. */
export function progressShower(): (text: string) => void {
  let shownAt = performance.now();
  return (text) => {
    if (!process.stderr.isTTY && performance.now() - shownAt < LOGGED_PROGRESS_MS) return;
    shownAt = performance.now();
    process.stderr.write(process.stderr.isTTY ? `${text}…\x1b[K\r` : `${text}…\n`);
  };
}

/** Wipes the line that a terminal was left with. */
export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write('\x1b[K');
}
