import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '@/lib/base/errors';
import { checkUrl } from '@/lib/engine/send/check-url';
import { mayReach } from '@/policy/address';

// Nothing in this file opens a socket.
const production = { environment: 'production' as const, allowNetworks: [] };
const sandbox = { environment: 'sandbox' as const, allowNetworks: [] };

describe('the address rule', () => {
  const notPublic = `
    0.0.0.0 0.255.255.255  10.0.0.0 10.255.255.255  100.64.0.0 100.127.255.255  127.0.0.0 127.255.255.255
    169.254.0.0 169.254.255.255  172.16.0.0 172.31.255.255  192.0.0.0 192.0.0.255  192.0.2.0 192.0.2.255
    192.88.99.0 192.88.99.255  192.168.0.0 192.168.255.255  198.18.0.0 198.19.255.255  198.51.100.0 198.51.100.255
    203.0.113.0 203.0.113.255  224.0.0.0 239.255.255.255  240.0.0.0 255.255.255.255
    :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:0:a00:1  64:ff9b::a00:1 64:ff9b:1::1  100::1
    2001::1 2001:2::1 2001:10::1 2001:20::1 2001:db8::1 2002:a00:1:: 3fff::1 5f00::1
    fc00:: fdff:ffff::1 fe80::1 fe80::1%eth0 febf::1 fec0::1 ff02::1  1fff::1 4000::1`;
  const justOutside = `
    1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0
    172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255
    ::ffff:11.0.0.1 2003::1 2a00::1`;

  test('refuses both ends of every range that is not public', () => {
    expect(notPublic.split(/\s+/).filter((address) => address && mayReach(address, []))).toEqual([]);
  });

  test('admits their public neighbours', () => {
    expect(justOutside.split(/\s+/).filter((address) => address && !mayReach(address, []))).toEqual([]);
  });

  test('admits what the operator allows, in either family, and no more', () => {
    const addresses = ['10.1.2.3', '::ffff:10.1.2.3', 'fd00::5', '10.2.0.0', 'fe80::1'];
    const verdicts = addresses.map((address) => mayReach(address, ['fd00::/8', '10.1.0.0/16']));
    expect(verdicts).toEqual([true, true, true, false, false]);
  });
});

describe('saving a URL', () => {
  test.for([
    ['https://a.example.company/h', 'https://a.example.company/h'],
    ['https://my_app.example.com/h', 'https://my_app.example.com/h'],
    ['https://şube.example/h', 'https://xn--ube-rza.example/h'],
    ['http://receiver:8080/h', 'http://receiver:8080/h'],
    [' HTTPS://Example.com/h ', 'https://example.com/h'],
    ['\ufeffhttps://example.com/h\r\n', 'https://example.com/h'],
  ] as const)('accepts %j in a sandbox', ([text, url]) => {
    expect(checkUrl(text, sandbox)).toEqual({ url, shownUrl: url });
  });

  test.for([
    ['example.com/h', 'needs https://'],
    ['ftp://example.com/h', 'needs https://'],
    ['http://example.com/h', 'Only a sandbox'],
    ['https://', 'not a valid URL'],
    ['https://example.com:99999/h', 'not a valid URL'],
    ['https://example.com:0/h', 'port 0'],
    ['https://***@example.com/h', 'masked'],
    ['https://0x7f.1/h', '127.0.0.1 is not a public address'],
    ['https://[::1]/h', '::1 is not a public address'],
    ['https://example.com/'.padEnd(2049, 'a'), '2048 characters'],
    ['https://example.com/'.padEnd(1000, 'ş'), '2048 characters'],
  ] as const)('refuses case %#, and says why', ([text, reason]) => {
    expect(() => checkUrl(text, production)).toThrow(reason);
  });

  test('masks credentials', () => {
    const url = 'https://bob:p%40ss@hooks.example.com/in';
    expect(checkUrl(url, production)).toEqual({ url, shownUrl: 'https://***@hooks.example.com/in' });
  });

  test('either refuses, or gives a URL that can be sent, saves as itself and hides its password', () => {
    const anyText = fc.string({ unit: 'binary', maxLength: 12 });
    const parts = fc.tuple(
      fc.constantFrom('https://', ' HTTP://', 'https:', ''),
      fc.constantFrom('', 'bob:hunter2@', ':hunter2@', 'hunter2@'),
      fc.oneof(fc.domain(), fc.ipV4Extended(), anyText),
      fc.oneof(
        fc.webPath(),
        anyText.map((text) => `/${text}`),
      ),
    );
    let accepted = 0;
    const holds = fc.property(parts, (pieces) => {
      let saved;
      try {
        saved = checkUrl(pieces.join(''), sandbox);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
        return void expect(String(error)).not.toContain('hunter2');
      }
      accepted++;
      expect(saved.url).toMatch(/^https?:\/\/[\x21-\x7e]+$/);
      expect(saved.shownUrl).not.toContain('hunter2');
      expect(checkUrl(saved.url, sandbox)).toEqual(saved);
    });
    fc.assert(holds, { seed: 8, numRuns: 1000 });
    expect(accepted).toBeGreaterThan(200);
  });

  test('refuses a loopback address in any base and any number of parts', () => {
    const spell = fc.constantFrom(
      String,
      (part: number) => `0x${part.toString(16)}`,
      (part: number) => `0${part.toString(8)}`,
    );
    const holds = fc.property(fc.nat(2 ** 24 - 1), spell, (rest, write) => {
      const forms = [[127 * 2 ** 24 + rest], [127, rest], [127, rest >> 16, rest & 0xffff]];
      for (const form of forms) {
        expect(() => checkUrl(`https://${form.map(write).join('.')}/`, production)).toThrow('not a public address');
      }
    });
    fc.assert(holds, { seed: 8 });
  });
});
