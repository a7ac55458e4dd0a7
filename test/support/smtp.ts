import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';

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

/** A mail server on loopback. It offers neither STARTTLS nor AUTH, unless `options` say so. */
export async function startSmtp(options: SMTPServerOptions = {}) {
  const mails: ({ to: string[] } & ReturnType<typeof decode>)[] = [];
  let refusal: Error | null = null;
  let afterBody: () => unknown = () => {};
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onRcptTo: (_address, _session, done) => done(refusal),
    async onData(stream, { envelope }, done) {
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), ...decode(await text(stream)) });
      Promise.resolve()
        .then(afterBody)
        .then(() => done(), done);
    },
    ...options,
  });
  // A client that distrusts the certificate hangs up.
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://127.0.0.1:${(server.server.address() as AddressInfo).port}`,
    mails,
    /** Answers every recipient with this code from now on, or with null accepts them again. */
    refuse(responseCode: number | null, message = 'Mailbox unavailable') {
      refusal = responseCode === null ? null : Object.assign(new Error(message), { responseCode });
    },
    /** The answer to a body waits for this, and is its error if it throws. */
    afterBody: (step: () => unknown) => void (afterBody = step),
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  };
}
