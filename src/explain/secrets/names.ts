import type { KeyPath } from '../../model/value.ts';

/** `maybe` is a key such as `secret`, which holds the name of a Secret as often as a credential. */
export type Verdict = 'yes' | 'maybe' | 'no';

const ENCODING = /(?: (?:hash|value|b64|base64|data|string|text|json|plain|encoded|\d+))+$/;
const CREDENTIAL =
  /(?:passwords?|passwd|passphrase|tokens?|apikeys?|(?:^| )(?:pass|pwd|pw|dsn|salt|connection ?string|dockerconfig(?:json)?|erlang cookie)|(?:api|access|private|encryption|signing|licen[cs]e|master|account|admin|auth|client|app|shared|ssh|routing|service|fernet|hmac|session) ?keys?(?: base)?)$/;
const SECRET = /(?:secrets?|credentials?|creds|secret ?keys?(?: base)?)$/;
const SECRET_HOLDER =
  /^(?:string data|secret (?:env|envs|vars|files|values|variables|environment)|(?:env|extra) secrets?(?: vars)?)$/;
const REFERENCE =
  /(?:^| )(?:existing|pull|tls|ca|cert|certs|certificate|certificates|external|use|create|mount|automount|enable|from|ref)(?: |$)/;
const PLAIN_FIELD =
  /(?:^| )(?:name|names|namespace|enabled|create|key|keys|path|file|type|kind|mode|ref|provider|version|policy|interval|labels|annotations|host|port|region|user|username|email|id|store|property|class)$/;

const verdicts = new Map<string, Verdict>();

const wordsOf = (key: string) =>
  key
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .replace(/[^a-zA-Z\d]+/g, ' ')
    .trim()
    .toLowerCase();

/** Whether one key, such as `adminPassword` or `DB_TOKEN`, names a credential. */
export function namesCredential(key: string): Verdict {
  let verdict = verdicts.get(key);
  if (!verdict) {
    const whole = wordsOf(key);
    const words = whole.replace(ENCODING, '');
    if (CREDENTIAL.test(words) || CREDENTIAL.test(whole))
      verdict = /^(?:existing|use|automount|mount|create) /.test(words) ? 'no' : 'yes';
    else if (SECRET.test(words) || SECRET_HOLDER.test(whole)) verdict = REFERENCE.test(words) ? 'no' : 'maybe';
    else verdict = 'no';
    verdicts.set(key, verdict);
  }
  return verdict;
}

/** Whether a scalar at `path` is a credential. `siblingName` is the `name` beside it, as in a list of variables. */
export function isUnderCredential(path: KeyPath, siblingName?: string): Verdict {
  const keys = path.filter((step) => typeof step === 'string');
  const last = keys.at(-1);
  if (last === undefined) return 'no';
  const own = namesCredential(last === 'value' && siblingName !== undefined ? siblingName : last);
  if (own !== 'no') return own;
  const holder = keys.findLastIndex((key) => namesCredential(key) !== 'no');
  const isPlain = keys.slice(holder + 1).some((key) => PLAIN_FIELD.test(wordsOf(key)) || REFERENCE.test(wordsOf(key)));
  return holder < 0 || isPlain ? 'no' : 'maybe';
}

/** The password in a URL or a connection string. */
export const EMBEDDED_PASSWORD =
  /(?<=:\/\/[^\s:/@]{0,200}:)(?![$<%{])[^\s/@]{1,500}(?=@)|(?<=\b(?:password|passwd|pwd|token|secret|api_?key)=)(?![$<%{])[^\s;&"',]+/gi;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY|AGE-SECRET-KEY-1/;
const PASSWORD_LINE = /^[ \t]*["']?([\w.-]+)["']?[ \t]*[:=][ \t]*["']?(?![$<%{|>])[^\s"']/gm;

/** Whether a text holds a credential whatever its key: a private key, a URL with a password, a config file with one. */
export function holdsCredential(text: string): boolean {
  if (text.length < 8) return false;
  if (PRIVATE_KEY.test(text) || (/[=@]/.test(text) && text.search(EMBEDDED_PASSWORD) >= 0)) return true;
  return text.includes('\n') && [...text.matchAll(PASSWORD_LINE)].some(([, key]) => namesCredential(key!) === 'yes');
}
