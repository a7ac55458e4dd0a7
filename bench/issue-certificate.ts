import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export type Issued = { cert: string; key: string; certFile: string; keyFile: string };

type Order = {
  /** Without one, it signs itself. */
  by?: Issued;
  authority?: boolean;
  /** Such as `DNS:bank.test,IP:127.0.0.1`. */
  names?: string;
  days?: number;
  /** A new key of this kind, or another certificate's. */
  key?: 'ec' | `rsa:${number}` | Issued;
};

/** Has `openssl` make a certificate that is valid from now, in `dir`. */
export function issueCertificate(dir: string, name: string, order: Order = {}): Issued {
  const { by, authority = false, names, days = 365, key = 'ec' } = order;
  const [certFile, keyFile] = [join(dir, `${randomUUID()}.pem`), join(dir, `${randomUUID()}.key`)];
  const options = [
    ['req', '-x509', '-nodes', '-utf8', '-config', '/dev/null', '-subj', `/CN=${name}`, '-days', String(days)],
    ['-out', certFile, '-keyout', keyFile, '-addext', `basicConstraints=critical,CA:${authority}`],
    typeof key === 'string' ? ['-newkey', key] : ['-key', key.keyFile],
    key === 'ec' ? ['-pkeyopt', 'ec_paramgen_curve:P-256'] : [],
    by ? ['-CA', by.certFile, '-CAkey', by.keyFile] : [],
    names ? ['-addext', `subjectAltName=${names}`] : [],
  ];
  execFileSync('openssl', options.flat(), { stdio: 'pipe' });
  return { cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8'), certFile, keyFile };
}
