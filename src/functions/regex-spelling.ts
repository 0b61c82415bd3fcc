/** Respells the parts of a pattern that Go and re2js read differently. */

const CATEGORIES = `C Other, Cc Control Cntrl, Cf Format, Cn Unassigned, Co Privateuse, Cs Surrogate, L Letter,
  LC Lc Casedletter, Ll Lowercaseletter, Lm Modifierletter, Lo Otherletter, Lt Titlecaseletter, Lu Uppercaseletter,
  M Mark Combiningmark, Mc Spacingmark, Me Enclosingmark, Mn Nonspacingmark, N Number, Nd Decimalnumber Digit,
  Nl Letternumber, No Othernumber, P Punctuation Punct, Pc Connectorpunctuation, Pd Dashpunctuation,
  Pe Closepunctuation, Pf Finalpunctuation, Pi Initialpunctuation, Po Otherpunctuation, Ps Openpunctuation, S Symbol,
  Sc Currencysymbol, Sk Modifiersymbol, Sm Mathsymbol, So Othersymbol, Z Separator, Zl Lineseparator,
  Zp Paragraphseparator, Zs Spaceseparator, Any, Assigned, Ascii`;
const PARTS = /\\Q.*?(?:\\E|$)|\\([pP])(?:\{(\^?)([^}]*)\}|(\w))|\\.|\(\?P?<(\w+)>/gs;

function isScript(name: string): boolean {
  try {
    return Boolean(new RegExp(`\\p{Script=${name}}`, 'u'));
  } catch {
    return false;
  }
}

/** Go ignores case, spaces, `_` and `-` in a name, and so cannot find a script such as Old_Italic at all. */
function className(written: string): string {
  const name = written
    .replace(/[ _-]/g, '')
    .toLowerCase()
    .replace(/^./, (initial) => initial.toUpperCase());
  const category = CATEGORIES.split(/,\s+/)
    .map((names) => names.split(' '))
    .find((names) => names.includes(name));
  // With a space after it, re2js refuses a property that Go does not have.
  return category?.[0] ?? (isScript(name) ? name : `${written} `);
}

export interface Respelled {
  readonly pattern: string;
  /** The new names of the groups that were written with each name, since Go lets groups share one. */
  readonly groups: ReadonlyMap<string, readonly string[]>;
}

export function respell(written: string): Respelled {
  const groups = new Map<string, string[]>();
  const pattern = written.replace(PARTS, (part, p, negation = '', name, letter, group, offset) => {
    if (p) return `\\${p}{${negation}${className(name ?? letter)}}`;
    if (!group) return part;
    const namesakes = groups.get(group) ?? [];
    const unique = namesakes.length > 0 ? `${group}__${offset}` : group;
    groups.set(group, [...namesakes, unique]);
    return part.replace(`<${group}>`, `<${unique}>`);
  });
  return { pattern, groups };
}
