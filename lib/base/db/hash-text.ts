type State = [a: number, b: number, c: number];

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

function mix([a, b, c]: State): State {
  for (const bits of [4, 6, 8, 16, 19, 4]) [a, b, c] = [b, (c + b) | 0, (a - c) ^ rotate(c, bits)];
  return [a, b, c];
}

function finish([a, b, c]: State): number {
  for (const bits of [14, 11, 25, 16, 4, 14, 24]) [a, b, c] = [b, ((c ^ b) - rotate(b, bits)) | 0, a];
  return b;
}

/** PostgreSQL's `hashtext` on a little-endian server, by which Citus places a row. It is Bob Jenkins's lookup3. */
export function hashText(text: string): number {
  const length = Buffer.byteLength(text);
  const whole = length - (length % 12);
  const bytes = Buffer.alloc(whole + 12);
  bytes.write(text);
  const plus = ([a, b, c]: State, at: number, shift = 0): State => [
    a + bytes.readInt32LE(at),
    b + bytes.readInt32LE(at + 4),
    c + (bytes.readInt32LE(at + 8) << shift),
  ];
  const seed = 0x9e3779b9 + length + 3923095;
  let state: State = [seed, seed, seed];
  for (let at = 0; at < whole; at += 12) state = mix(plus(state, at));
  return finish(plus(state, whole, 8));
}
