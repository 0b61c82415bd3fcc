/** As much of DER and PEM as keys and certificates need. Node can read a certificate but not write one. */

export const TAG = {
  boolean: 0x01,
  integer: 0x02,
  bitString: 0x03,
  octetString: 0x04,
  null: 0x05,
  objectId: 0x06,
  utf8String: 0x0c,
  printableString: 0x13,
  utcTime: 0x17,
  generalizedTime: 0x18,
  sequence: 0x30,
  set: 0x31,
  /** Plus the number of the field. */
  implicit: 0x80,
  explicit: 0xa0,
} as const;

/** Big-endian, in as few bytes as hold it. */
export function unsignedBytes(value: bigint | number): Buffer {
  const digits = value.toString(16);
  return Buffer.from(digits.length % 2 ? `0${digits}` : digits, 'hex');
}

export function element(tag: number, ...contents: Uint8Array[]): Buffer {
  const body = Buffer.concat(contents);
  const length = unsignedBytes(body.length);
  return Buffer.concat([body.length < 0x80 ? Buffer.of(tag) : Buffer.of(tag, 0x80 + length.length), length, body]);
}

export const sequence = (...items: Uint8Array[]): Buffer => element(TAG.sequence, ...items);

export function integer(value: bigint): Buffer {
  const bytes = unsignedBytes(value);
  return element(TAG.integer, Buffer.alloc(bytes[0]! >> 7), bytes);
}

export function objectId(dotted: string): Buffer {
  const [first, second, ...rest] = dotted.split('.').map(Number);
  const base128 = (arc: number, more: number): number[] => [
    ...(arc > 127 ? base128(arc >> 7, 0x80) : []),
    (arc & 127) | more,
  ];
  return element(TAG.objectId, Buffer.from([first! * 40 + second!, ...rest].flatMap((arc) => base128(arc, 0))));
}

function bounds(der: Buffer): [start: number, end: number] {
  const extra = Math.max(der[1]! - 0x80, 0);
  return [2 + extra, 2 + extra + (extra ? der.readUIntBE(2, extra) : der[1]!)];
}

/** Like `childrenOf`, only for DER that Node has already checked. */
export const contentOf = (der: Buffer): Buffer => der.subarray(...bounds(der));

export function childrenOf(der: Buffer): Buffer[] {
  const children: Buffer[] = [];
  for (let rest = contentOf(der); rest.length > 0; rest = rest.subarray(children.at(-1)!.length)) {
    children.push(rest.subarray(0, bounds(rest)[1]));
  }
  return children;
}

export const toPem = (label: string, der: Buffer): string =>
  `-----BEGIN ${label}-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;

/** The first block in a text. */
export function readPem(text: string): { label: string; der: Buffer } | undefined {
  const match = /^-----BEGIN (.*)-----[ \t\r]*\n(?:.*:.*\r?\n)*([\sA-Za-z\d+/=]*)^-----END \1-----[ \t]*$/m.exec(text);
  return match ? { label: match[1]!, der: Buffer.from(match[2]!, 'base64') } : undefined;
}
