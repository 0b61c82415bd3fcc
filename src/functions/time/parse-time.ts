import { quoteBytes } from '../go-strings.ts';
import { LAYOUT_ELEMENT } from './format-time.ts';
import { fromCalendar, type Instant, MONTHS, toCalendar, unixSeconds, type WallTime, WEEKDAYS } from './instant.ts';
import { fixedZone, LOCAL, UTC } from './zone.ts';

const NUMBERS: Readonly<Record<string, readonly [syntax: RegExp, part: keyof WallTime, most?: number]>> = {
  '2006': [/^\d{4}/, 'year'],
  '1': [/^\d\d?/, 'month', 12],
  '01': [/^\d\d/, 'month', 12],
  '2': [/^\d\d?/, 'day'],
  '02': [/^\d\d/, 'day'],
  _2: [/^ ?\d\d?/, 'day'],
  '15': [/^\d\d?/, 'hour', 23],
  '3': [/^\d\d?/, 'hour', 12],
  '03': [/^\d\d/, 'hour', 12],
  '4': [/^\d\d?/, 'minute', 59],
  '04': [/^\d\d/, 'minute', 59],
  '5': [/^\d\d?/, 'second', 59],
  '05': [/^\d\d/, 'second', 59],
};

const HOURS_EAST = '[+-]0*(?:2[0-3]|1?\\d)(?!\\d)';
const ZONE_NAME = new RegExp(
  `^(?:UTC|ChST|MeST|GMT(?:${HOURS_EAST})?|(?=...)${HOURS_EAST}|(?:WITA|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z]))`,
  's',
);

class Mismatch extends Error {}

class TimeReader {
  rest: string;
  /** A month or day of -1 has not been read. */
  private readonly time: WallTime = { year: 0, month: -1, day: -1, hour: 0, minute: 0, second: 0, nanosecond: 0 };
  private yearDay: number | undefined;
  private half: string | undefined;
  private offset: number | undefined;
  private zoneName = '';

  constructor(text: string) {
    this.rest = text;
  }

  /** A run of spaces in the layout stands for any run, or for the end of the text. */
  readLiteral(literal: string): void {
    for (const [piece] of literal.matchAll(/ +|[^ ]/g)) {
      if (piece.startsWith(' ')) this.take(/^(?: +|$)/);
      else if (this.rest.startsWith(piece)) this.rest = this.rest.slice(1);
      else throw new Mismatch();
    }
  }

  readElement(element: string, nextElement = ''): void {
    const number = NUMBERS[element];
    if (number) {
      const [syntax, part, most = Infinity] = number;
      const value = Number(this.take(syntax));
      if (value > most || (part === 'month' && value === 0)) throw new Mismatch(`${part} out of range`);
      this.time[part] = value;
      if (part === 'second' && !/^[.,]/.test(nextElement)) this.readFraction('.9');
    } else if (element === '06') {
      const year = Number(this.take(/^[\d+-]\d/));
      this.time.year = year + (year >= 69 ? 1900 : 2000);
    } else if (element.startsWith('Jan')) this.time.month = this.takeName(MONTHS, element) + 1;
    else if (element.startsWith('Mon')) this.takeName(WEEKDAYS, element);
    else if (element.endsWith('2')) this.yearDay = Number(this.take(element === '002' ? /^\d{3}/ : /^ {0,2}\d{1,3}/));
    else if (/^pm$/i.test(element)) this.half = this.take(element === 'PM' ? /^[AP]M/ : /^[ap]m/).toUpperCase();
    else if (element === 'MST') this.zoneName = this.take(ZONE_NAME);
    else if (/^[.,]/.test(element)) this.readFraction(element);
    else this.readOffset(element);
  }

  finish(): Instant {
    if (this.rest) throw new Mismatch(`extra text: ${quoteBytes(this.rest)}`);
    const { time, zoneName, offset } = this;
    if (this.half) time.hour = this.half === 'PM' ? (time.hour % 12) + 12 : time.hour === 12 ? 0 : time.hour;
    if (this.yearDay !== undefined) this.applyYearDay(this.yearDay);
    if (time.month < 0) time.month = 1;
    if (time.day < 0) time.day = 1;
    const inUtc = fromCalendar(time, UTC);
    if (toCalendar(inUtc).day !== time.day) throw new Mismatch('day out of range');
    if (zoneName === 'UTC') return inUtc;
    const instant = fromCalendar(time, offset === undefined ? LOCAL : fixedZone(zoneName, offset));
    const seconds = Number(unixSeconds(instant));
    const isLocal = (offset ?? LOCAL.offsetAt(seconds)) === LOCAL.offsetAt(seconds);
    if (isLocal && (!zoneName || zoneName === LOCAL.abbreviationAt(seconds))) return { ...instant, zone: LOCAL };
    if (offset !== undefined) return instant;
    // Go keeps an unknown name, but reads the time as UTC.
    return { ...inUtc, zone: fixedZone(zoneName, zoneName.startsWith('GMT') ? Number(zoneName.slice(3)) * 3600 : 0) };
  }

  private applyYearDay(yearDay: number): void {
    const date = toCalendar(fromCalendar({ ...this.time, month: 1, day: yearDay }, UTC));
    if (date.year !== this.time.year) throw new Mismatch('day-of-year out of range');
    for (const part of ['month', 'day'] as const) {
      if (this.time[part] >= 0 && this.time[part] !== date[part])
        throw new Mismatch(`day-of-year does not match ${part}`);
      this.time[part] = date[part];
    }
  }

  private readFraction(element: string): void {
    const fraction = this.take(element[1] === '9' ? /^(?:[.,]\d+)?/ : new RegExp(`^[.,]\\d{${element.length - 1}}`));
    if (fraction) this.time.nanosecond = Number(fraction.slice(1, 10).padEnd(9, '0'));
  }

  private readOffset(element: string): void {
    const text = this.take(
      new RegExp(`^(?:${element[0] === 'Z' ? 'Z|' : ''}[+-]${element.slice(1).replace(/\d/g, '\\d')})`),
    );
    if (text === 'Z') {
      this.zoneName = 'UTC';
      return;
    }
    const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d\d/g)!.map(Number);
    const excess = seconds > 60 ? 'second' : minutes > 60 ? 'minute' : hours > 24 ? 'hour' : undefined;
    if (excess) throw new Mismatch(`time zone offset ${excess} out of range`);
    this.offset = (text[0] === '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  }

  private takeName(names: readonly string[], element: string): number {
    const forms = names.map((name) => (element.length === 3 ? name.slice(0, 3) : name).toLowerCase());
    return forms.indexOf(this.take(new RegExp(`^(?:${forms.join('|')})`, 'i')).toLowerCase());
  }

  private take(syntax: RegExp): string {
    const text = syntax.exec(this.rest)?.[0];
    if (text === undefined) throw new Mismatch();
    this.rest = this.rest.slice(text.length);
    return text;
  }
}

/** Go's `time.ParseInLocation` with the local zone: the time, or Go's error text. */
export function parseTime(layout: string, text: string): Instant | string {
  const reader = new TimeReader(text);
  const pieces = layout.split(LAYOUT_ELEMENT);
  let index = 0;
  try {
    for (; index < pieces.length; index++) {
      if (index % 2 === 0) reader.readLiteral(pieces[index]!);
      else reader.readElement(pieces[index]!, pieces[index + 2]);
    }
    return reader.finish();
  } catch (error) {
    if (!(error instanceof Mismatch)) throw error;
    const subject = `parsing time ${quoteBytes(text)}`;
    if (error.message) return `${subject}: ${error.message}`;
    return `${subject} as ${quoteBytes(layout)}: cannot parse ${quoteBytes(reader.rest)} as ${quoteBytes(pieces[index]!)}`;
  }
}
