import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

/** Takes a mail of one part, as Teslim sends them. */
function decode(raw: string) {
  const [head, ...rest] = raw.split('\r\n\r\n');
  const body = rest.join('\r\n\r\n');
  const unquoted = () =>
    body.replaceAll('=\r\n', '').replace(/=([\dA-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const encoding = /^content-transfer-encoding: (\S+)/im.exec(head)?.[1];
  const bytes =
    encoding === 'base64'
      ? Buffer.from(body, 'base64')
      : Buffer.from(encoding === 'quoted-printable' ? unquoted() : body, 'latin1');
  return { head, subject: /^subject: (.*)/im.exec(head)?.[1], text: bytes.toString().replaceAll('\r\n', '\n') };
}

/** A mail server on loopback. */
export async function startSmtp() {
  const mails: ({ to: string[] } & ReturnType<typeof decode>)[] = [];
  let refusal: Error | null = null;
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onRcptTo: (_address, _session, done) => done(refusal),
    async onData(stream, { envelope }, done) {
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), ...decode(await text(stream)) });
      done();
    },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://127.0.0.1:${(server.server.address() as AddressInfo).port}`,
    mails,
    /** Answers every recipient with this code from now on, or with null accepts them again. */
    refuse(responseCode: number | null) {
      refusal = responseCode === null ? null : Object.assign(new Error('Mailbox unavailable'), { responseCode });
    },
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  };
}
