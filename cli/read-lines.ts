import { CommandError } from '@/lib/base/errors';

export type Line = { number: number; bytes: Buffer };

/**
 * Yields the lines that each chunk completes, so a file comes in large groups and a slow pipe line by line.
 * node:readline would do neither that nor bound a line's length, and split2 replaces bytes that are not UTF-8 in silence.
 */
export async function* readLines(input: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Line[]> {
  let unfinished = '';
  let count = 0;
  // Latin-1 keeps every byte as it is, which leaves decoding to the caller, line by line.
  const lineOf = (text: string): Line => ({ number: ++count, bytes: Buffer.from(text, 'latin1') });
  for await (const chunk of input) {
    const texts = (unfinished + chunk.toString('latin1')).split(/\r\n|\n|\r(?!$)/);
    unfinished = texts.pop() ?? '';
    yield texts.map(lineOf);
    if (unfinished.length > maxBytes)
      throw new CommandError('too-large', `Line ${count + 1} has more than ${maxBytes} bytes.`);
  }
  yield [lineOf(unfinished)];
}
