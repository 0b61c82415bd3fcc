import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { MAJORS, runInFathom, runInHelm } from '../functions/probes.ts';

const pem = (type, options = {}) =>
  JSON.stringify(generateKeyPairSync(type, options).privateKey.export({ type: 'pkcs8', format: 'pem' }));

const KEYS = {
  rsa: pem('rsa', { modulusLength: 2048 }),
  p256: pem('ec', { namedCurve: 'P-256' }),
  p384: pem('ec', { namedCurve: 'P-384' }),
  ed25519: pem('ed25519'),
};

/** Everything but the serial number, the signature and the times. */
const describeCertificate = (certificate) =>
  execFileSync(
    'openssl',
    ['x509', '-noout', '-text', '-nameopt', 'show_type', '-certopt', 'no_serial,no_sigdump,no_validity'],
    { input: certificate, encoding: 'utf8' },
  );

describe.each(MAJORS)('Helm %s', (major) => {
  test.each(Object.entries(KEYS))('issues the same certificates for a key of type %s', (_, key) => {
    const authority = `(genCAWithKey "my-ca" 30 ${key})`;
    const calls = [
      authority,
      `(genSelfSignedCertWithKey "*.é" (list "10.0.0.1" "::1" "::ffff:1.2.3.4") (list "a" "*.b") 1 ${key})`,
      `(genSelfSignedCertWithKey "" nil (list "a") 1 ${key})`,
      `(genSignedCertWithKey "leaf" nil nil 1 ${authority} ${KEYS.p256})`,
      `(genSignedCertWithKey "my-ca" nil nil 1 ${authority} ${KEYS.rsa})`,
    ];
    const probes = calls.map((call) => `toJson ${call}`);
    const summarize = (json) => [describeCertificate(JSON.parse(json).Cert), JSON.parse(json).Key];

    expect(probes.map((probe) => summarize(runInFathom(probe, major)))).toEqual(
      runInHelm(probes, major).map(summarize),
    );
  });

  test('signs with an authority that Fathom made, and reads its DSA key', () => {
    const { Cert, Key } = JSON.parse(runInFathom('genCA "ca" 1 | toJson'));
    const custom = (key) => `(buildCustomCert "${btoa(Cert)}" "${btoa(key)}")`;
    const dsa = runInFathom('genPrivateKey "dsa"');

    expect(runInHelm([`(genSignedCert "a" nil nil 1 ${custom(Key)}).Cert`, `${custom(dsa)}.Key`], major)).toEqual([
      expect.stringContaining('BEGIN CERTIFICATE'),
      dsa,
    ]);
  });
});
