import fc from 'fast-check';
import { expect, test } from 'vitest';
import { echoesOf, maskEchoes } from '@/lib/engine/send/echoes';

const mask = (text, secret, cut = false) => maskEchoes(text, echoesOf([secret]), cut);

test.for([
  ["S3cret'Pass", 'S3cret&#x27;Pass'],
  ["S3cret'Pass", 'S3cret&#039;Pass'],
  ["S3cret'Pass", String.raw`S3cret\u0026#39;Pass`],
  ['S3cret&<Pass', String.raw`S3cret\u0026\u003cPass`],
  ['ab+cd/ef~gh=', String.raw`ab\u002Bcd/ef~gh=`],
  ['ab+cd/ef~gh=', 'ab%2Bcd%2Fef~gh%3D'],
  ['gizli é', 'gizli+%C3%A9'],
  ['50%25&amp;"off', '50%25&amp;amp;&quot;off'],
  ['50%25&amp;"off', String.raw`50%25&amp;\"off`],
])('%s is masked where it is spelt %s', ([secret, spelt]) => {
  expect(mask(`a%20b &lt; ${spelt} \\/ c`, secret)).toBe('a%20b &lt; *** \\/ c');
});

test('each mark of a secret may be escaped in its own way, and the body cut anywhere in it', () => {
  const spellings = (mark) => {
    const hex = mark.charCodeAt(0).toString(16);
    return [mark, `%${hex}`, `\\u00${hex}`, `&#x${hex};`, `&#0${mark.charCodeAt(0)};`];
  };
  const letters = fc.array(fc.tuple(fc.constantFrom(...`+/=<>'" ~@!`), fc.nat(4)), { minLength: 1, maxLength: 12 });
  const holds = fc.property(letters, fc.nat(), (marks, place) => {
    const secret = `gizli${marks.map(([mark]) => `${mark}z`).join('')}`;
    const spelt = `gizli${marks.map(([mark, way]) => `${spellings(mark)[way]}z`).join('')}`;
    expect(mask(`(${spelt}) (${spelt})`, secret)).toBe('(***) (***)');
    expect(mask(`(${spelt.slice(0, 4 + (place % spelt.length))}`, secret, true)).toBe('(***');
  });
  fc.assert(holds, { seed: 8, numRuns: 300 });
});

test('a text that only nearly holds a secret stays as it is', () => {
  const text = `${'%2B'.repeat(5000)}c`;
  expect(mask(text, `${'+'.repeat(2000)}b`, true)).toBe(text);
});
