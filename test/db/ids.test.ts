import fc from 'fast-check';
import { uuidToULID } from 'ulid';
import { expect, test } from 'vitest';
import { packId, spellId } from '@/lib/base/ids';

const uuids = fc.bigInt(0n, 2n ** 128n - 1n).map((bits) => bits.toString(16).padStart(32, '0'));
const dashed = (hex) => hex.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

test('an id is stored as the 128 bits that it spells', () => {
  const holds = fc.property(uuids, (hex) => {
    const id = `dlv_${uuidToULID(dashed(hex))}`;
    expect([packId('dlv', id), spellId('dlv', dashed(hex))]).toEqual([hex, id]);
  });
  fc.assert(holds, { seed: 1, numRuns: 2000 });
});

test.for([
  '',
  'dlv_1',
  'atmpt_01KJPWF268QQJWXB49HR7G4AMJ',
  'dlv_81KJPWF268QQJWXB49HR7G4AMJ',
  'dlv_01KJPWF268QQJWXB49HR7G4AMU',
])('"%s" is no delivery’s id', (text) => expect(packId('dlv', text)).toBeNull());
