import { createPrivateKey, createPublicKey, sign, verify, X509Certificate } from 'node:crypto';
import { compareSync } from 'bcryptjs';
import { expect, test } from 'vitest';
import { runInFathom } from './probes.ts';

const DAY = 86_400_000;

test('a signed certificate chains to its authority and holds what was asked for', () => {
  const [authority, leaf] = JSON.parse(
    runInFathom(
      '{{ $ca := genCA "root" 36500 }}{{ list $ca (genSignedCert "web" (list "10.0.0.1" "fe80::1") (list "*.example.com") 7 $ca) | toJson }}',
    ),
  );
  const [issuer, certificate] = [authority, leaf].map(({ Cert }) => new X509Certificate(Cert));
  const days = ({ validFrom, validTo }) => (Date.parse(validTo) - Date.parse(validFrom)) / DAY;

  expect([issuer.ca, certificate.ca]).toEqual([true, false]);
  expect([days(issuer), days(certificate)]).toEqual([36500, 7]);
  expect([certificate.subject, certificate.issuer]).toEqual(['CN=web', 'CN=root']);
  expect(certificate.subjectAltName).toBe('DNS:*.example.com, IP Address:10.0.0.1, IP Address:FE80:0:0:0:0:0:0:1');
  expect(certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey)).toBe(true);
  expect(certificate.checkPrivateKey(createPrivateKey(leaf.Key))).toBe(true);
  expect(certificate.publicKey.asymmetricKeyDetails).toEqual({ modulusLength: 2048, publicExponent: 65537n });
});

test.each([
  ['rsa', 'RSA PRIVATE KEY', { modulusLength: 4096 }],
  ['dsa', 'DSA PRIVATE KEY', { modulusLength: 2048, divisorLength: 256 }],
  ['ecdsa', 'EC PRIVATE KEY', { namedCurve: 'prime256v1' }],
  ['ed25519', 'PRIVATE KEY', {}],
])('genPrivateKey makes a working %s key', (type, label, details) => {
  const pem = runInFathom(`genPrivateKey "${type}"`);
  const key = createPrivateKey(pem);
  const message = Buffer.from('message');

  expect(pem).toMatch(new RegExp(`^-----BEGIN ${label}-----\n`));
  expect(key.asymmetricKeyDetails).toMatchObject(details);
  expect(verify(null, message, createPublicKey(key), sign(null, message, key))).toBe(true);
});

test('htpasswd holds a bcrypt hash of the password', () => {
  expect(compareSync('pässword', runInFathom('htpasswd "user" "pässword"').slice('user:'.length))).toBe(true);
});

test.each(['randAlphaNum 20', 'randBytes 20', 'uuidv4', 'bcrypt "a"', 'encryptAES "k" "a"', 'genPrivateKey "ecdsa"'])(
  '%s differs from call to call',
  (call) => {
    expect(runInFathom(call)).not.toEqual(runInFathom(call));
  },
);
