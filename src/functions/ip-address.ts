const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = new RegExp(`^${OCTET}(?:\\.${OCTET}){3}$`);

const parseIpv4 = (text: string): number[] | undefined => (IPV4.test(text) ? text.split('.').map(Number) : undefined);

function parseGroups(text: string, mayEndInIpv4: boolean): number[] | undefined {
  const groups = (text ? text.split(':') : []).map((group, i, all) => {
    if (!/^[\da-f]{1,4}$/i.test(group)) return mayEndInIpv4 && i === all.length - 1 ? parseIpv4(group) : undefined;
    return [...Buffer.from(group.padStart(4, '0'), 'hex')];
  });
  return groups.includes(undefined) ? undefined : (groups as number[][]).flat();
}

/** The 4 or 16 bytes of an address without a zone. */
export function parseIpAddress(text: string): number[] | undefined {
  if (!text.includes(':')) return parseIpv4(text);
  const halves = text.split('::').map((half, i, all) => parseGroups(half, i === all.length - 1));
  const [head, tail] = halves;
  if (halves.length === 1) return head?.length === 16 ? head : undefined;
  if (!head || !tail || halves.length > 2 || head.length + tail.length >= 16) return undefined;
  return [...head, ...new Array<number>(16 - head.length - tail.length).fill(0), ...tail];
}
