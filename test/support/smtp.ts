import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { simpleParser } from 'mailparser';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';

/** A mail server on loopback. It offers neither STARTTLS nor AUTH, unless `options` say so. */
export async function startSmtp(options: SMTPServerOptions = {}) {
  const mails: { to: string[]; head: string; subject: string; text: string }[] = [];
  let refusal: Error | null = null;
  let afterBody: () => unknown = () => {};
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onRcptTo: (_address, _session, done) => done(refusal),
    async onData(stream, { envelope }, done) {
      const { headerLines, subject, text } = await simpleParser(stream);
      const head = headerLines.map(({ line }) => line).join('\r\n');
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), head, subject, text });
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
    refuse(responseCode: number | null, message = '5.1.1 User unknown') {
      refusal = responseCode === null ? null : Object.assign(new Error(message), { responseCode });
    },
    /** The answer to a body waits for this, and is its error if it throws. */
    afterBody: (step: () => unknown) => void (afterBody = step),
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  };
}
