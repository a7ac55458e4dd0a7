// Shorter runs are shared by chance with almost any text, and give nothing of a token away.
const RUN = 4;

/** Each run of four letters or digits, and each shorter word whole. An escape or a cut leaves most of them as they were. */
function runsOf(text: string): string[] {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) =>
    Array.from({ length: Math.max(1, word.length - RUN + 1) }, (_, start) => word.slice(start, start + RUN)),
  );
}

/** A test of whether a text repeats any part of these secrets. When in doubt, it says yes. */
export function echoTest(secrets: string[]): (text: string) => boolean {
  const runs = new Set(secrets.flatMap(runsOf));
  const whole = secrets.filter((secret) => secret.length >= RUN);
  return (text) => runsOf(text).some((run) => runs.has(run)) || whole.some((secret) => text.includes(secret));
}
