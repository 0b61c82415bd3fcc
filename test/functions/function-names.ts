import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { HELM_COMMANDS, type Major, runInHelm } from './probes.ts';

/** How Go on x86-64 passes a constant key to a map: `LEA CX, [IP + offset]`, then `MOV DI, length`. */
const LOAD_ADDRESS = Buffer.of(0x48, 0x8d, 0x0d);
const LOAD_LENGTH = 0xbf;
const KEYWORDS = [
  'block',
  'break',
  'continue',
  'define',
  'else',
  'end',
  'false',
  'if',
  'nil',
  'range',
  'template',
  'true',
  'with',
];

/** Every identifier that the program uses as a constant map key. The keys of its function tables are among them. */
function mapKeysIn(binary: Buffer): string[] {
  const keys = new Set<string>();
  for (let at = binary.indexOf(LOAD_ADDRESS); at >= 0; at = binary.indexOf(LOAD_ADDRESS, at + 1)) {
    if (binary[at + 7] !== LOAD_LENGTH) continue;
    const start = at + 7 + binary.readInt32LE(at + 3);
    keys.add(binary.toString('latin1', start, start + Math.min(binary.readUInt32LE(at + 8), 100)));
  }
  return [...keys].filter((key) => /^[A-Za-z_]\w*$/.test(key) && !KEYWORDS.includes(key));
}

/** Takes candidates from Helm's x86-64 Linux program, and keeps those that its template parser accepts. */
export function findHelmFunctions(major: Major): string[] {
  const path = execFileSync('which', [HELM_COMMANDS[major]], { encoding: 'utf8' }).trim();
  const candidates = mapKeysIn(readFileSync(path));
  const outcomes = runInHelm(
    candidates.map((name) => `{{ if false }}{{ ${name} }}{{ end }}`),
    major,
  );
  return candidates.filter((_, i) => outcomes[i] === '').sort();
}
