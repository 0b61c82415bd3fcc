import { LOCAL, UTC, type Zone } from './zone.ts';

/** Go's `time.Time`. */
export interface Instant {
  /** Since 1970. */
  readonly nanoseconds: bigint;
  readonly zone: Zone;
  /** Only a time that comes from the clock has this reading, and prints it. */
  readonly monotonic?: bigint;
}

/** What a wall clock and a calendar show. Parts past their range carry over. */
export interface WallTime {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export interface CalendarTime extends WallTime {
  readonly weekday: number;
  readonly yearDay: number;
  readonly offset: number;
}

export const SECOND = 1_000_000_000n;
export const MILLISECOND = 1_000_000n;
export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
export const ZERO_TIME: Instant = { nanoseconds: -62_135_596_800n * SECOND, zone: UTC };

/** The calendar repeats every 400 years, which brings any year within the range of `Date`. */
const CYCLE_SECONDS = 146_097 * 86_400;

export const floorDivide = (a: bigint, b: bigint): bigint => (a < 0n ? (a - b + 1n) / b : a / b);

export const unixSeconds = ({ nanoseconds }: Instant): bigint => floorDivide(nanoseconds, SECOND);

export const fromUnixSeconds = (seconds: bigint): Instant => ({ nanoseconds: seconds * SECOND, zone: LOCAL });

export function toCalendar(instant: Instant): CalendarTime {
  const seconds = unixSeconds(instant);
  const offset = instant.zone.offsetAt(Number(seconds));
  const wall = seconds + BigInt(offset);
  const cycles = floorDivide(wall, BigInt(CYCLE_SECONDS));
  const date = new Date(Number(wall - cycles * BigInt(CYCLE_SECONDS)) * 1000);
  return {
    year: date.getUTCFullYear() + Number(cycles) * 400,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    nanosecond: Number(instant.nanoseconds - seconds * SECOND),
    weekday: date.getUTCDay(),
    yearDay: Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0)) / 86_400_000) + 1,
    offset,
  };
}

export function fromCalendar({ year, month, day, hour, minute, second, nanosecond }: WallTime, zone: Zone): Instant {
  const cycles = Math.floor((year + month / 12 - 2000) / 400);
  const monthStart = Date.UTC(year - cycles * 400, month - 1) / 1000 + cycles * CYCLE_SECONDS;
  const wall = monthStart + (day - 1) * 86_400 + hour * 3600 + minute * 60 + second;
  const seconds = wall - zone.offsetAt(wall - zone.offsetAt(wall));
  return { nanoseconds: BigInt(seconds) * SECOND + BigInt(nanosecond), zone };
}

export function addDuration(instant: Instant, duration: bigint): Instant {
  const { nanoseconds, zone, monotonic } = instant;
  const later = { nanoseconds: nanoseconds + duration, zone };
  return monotonic === undefined ? later : { ...later, monotonic: monotonic + duration };
}
