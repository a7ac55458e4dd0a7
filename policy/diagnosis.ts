import { type Cause, CAUSES } from './outcome';
import { faultIn } from './script';

export type Diagnosis =
  | Cause
  | 'dns-unanswered'
  | 'certificate-expired'
  | 'certificate-name'
  | 'certificate-untrusted'
  | 'client-certificate'
  | 'handshake-refused'
  | 'client-certificate-refused'
  | 'client-certificate-expired'
  | 'client-certificate-reset'
  | 'token-unreachable'
  | 'token-client'
  | 'token-scope'
  | 'token-rejected'
  | 'proxy-unreachable'
  | 'proxy-denied'
  | 'script-time'
  | 'script-memory'
  | 'script-result'
  | 'script-busy'
  | 'unreadable'
  | 'wrong-success'
  | 'redirect'
  | 'bad-request'
  | 'unauthorized'
  | 'not-found'
  | 'wrong-method'
  | 'gone'
  | 'too-large'
  | 'csrf'
  | 'rate-limited'
  | 'rejected'
  | 'gateway'
  | 'server-error';

export interface Failure {
  /** A status code or a `Cause`, as `resultOf` writes it. */
  result: string;
  /** The network error's own words, which end with OpenSSL's or Node's code. */
  detail?: string | null;
  /** A hook's answer had the right status and the wrong body. */
  unreadable?: boolean;
}

const BY_STATUS: Record<string, Diagnosis> = {
  400: 'bad-request',
  401: 'unauthorized',
  403: 'unauthorized',
  404: 'not-found',
  405: 'wrong-method',
  410: 'gone',
  413: 'too-large',
  415: 'bad-request',
  419: 'csrf',
  422: 'bad-request',
  429: 'rate-limited',
  502: 'gateway',
  503: 'gateway',
  504: 'gateway',
};

const BY_CLASS: Record<string, Diagnosis> = { 2: 'wrong-success', 3: 'redirect', 4: 'rejected', 5: 'server-error' };

const BY_TLS_CODE: [RegExp, Diagnosis][] = [
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, 'certificate-expired'],
  [/CERT_ALTNAME_INVALID/, 'certificate-name'],
  [/SELF_SIGNED_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT/, 'certificate-untrusted'],
  [/ALERT_CERTIFICATE_REQUIRED|ALERT_BAD_CERTIFICATE/, 'client-certificate'],
  [/ALERT_HANDSHAKE_FAILURE/, 'handshake-refused'],
];

/** Starts the detail of an attempt that ended at its OAuth server. */
export const TOKEN_REQUEST = 'Token request: ';

const BY_TOKEN_ANSWER: [RegExp, Diagnosis][] = [
  [/\((invalid_scope|invalid_target)\)$/, 'token-scope'],
  [/\((invalid_client|unauthorized_client|unsupported_grant_type|access_denied)\)$|answered 40[13]$/, 'token-client'],
];

/** The codes that Teslim itself puts at the end of a detail. */
const BY_OWN_CODE = new Map<string | undefined, Diagnosis>([
  ['CLIENT_CERT_REFUSED', 'client-certificate-refused'],
  ['CLIENT_CERT_EXPIRED', 'client-certificate-expired'],
  ['CLIENT_CERT_RESET', 'client-certificate-reset'],
  ['TOKEN_REJECTED', 'token-rejected'],
  ['PROXY_UNREACHABLE', 'proxy-unreachable'],
  ['PROXY_DENIED', 'proxy-denied'],
]);

// The name may well exist: its name servers failed, refused or kept silent.
const DNS_UNANSWERED = /\((ETIMEOUT|ESERVFAIL|EREFUSED|ECONNREFUSED|EAI_AGAIN)\)$/;

function scriptDiagnosis(detail: string): Diagnosis {
  const fault = faultIn(detail);
  return fault === 'time' || fault === 'memory' || fault === 'result' || fault === 'busy'
    ? `script-${fault}`
    : 'script';
}

/** The likeliest reason for a failed attempt, as finely as the cure differs. */
export function diagnose({ result, detail, unreadable }: Failure): Diagnosis {
  if (unreadable) return 'unreadable';
  if (result === 'script') return scriptDiagnosis(detail ?? '');
  if (result === 'token') return BY_TOKEN_ANSWER.find(([answer]) => answer.test(detail ?? ''))?.[1] ?? 'token';
  const own = BY_OWN_CODE.get(/\((\w+)\)$/.exec(detail ?? '')?.[1]);
  if (detail?.startsWith(TOKEN_REQUEST) && own !== 'client-certificate-expired') return 'token-unreachable';
  if (own) return own;
  if (result === 'dns' && DNS_UNANSWERED.test(detail ?? '')) return 'dns-unanswered';
  if (result === 'tls') return BY_TLS_CODE.find(([code]) => code.test(detail ?? ''))?.[1] ?? 'tls';
  return causeOf(result) ?? BY_STATUS[result] ?? BY_CLASS[result.charAt(0)] ?? 'protocol';
}

/** Undefined for a status code. */
export function causeOf(result: string): Cause | undefined {
  return CAUSES.find((cause) => cause === result);
}
