import { type CalendarTime, type Instant, MONTHS, toCalendar, unixSeconds, WEEKDAYS } from './instant.ts';
import { offsetParts } from './zone.ts';

/** The parts of Go's reference time, Mon Jan 2 15:04:05 MST 2006. All else in a layout is literal. */
export const LAYOUT_ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/g;

const digits = (value: number, width: number): string =>
  (value < 0 ? '-' : '') + String(Math.abs(value)).padStart(width, '0');

const NUMBERS: Readonly<Record<string, (time: CalendarTime) => number>> = {
  1: (time) => time.month,
  2: (time) => time.day,
  3: (time) => time.hour % 12 || 12,
  4: (time) => time.minute,
  5: (time) => time.second,
  6: (time) => Math.max(time.year, 0) % 100,
  15: (time) => time.hour,
  2006: (time) => time.year,
};

function formatOffset(element: string, offset: number): string {
  if (offset === 0 && element.startsWith('Z')) return 'Z';
  const [sign, ...parts] = offsetParts(offset);
  return sign + element.slice(1).replace(/\d\d/g, () => parts.shift()!);
}

function formatFraction(element: string, nanosecond: number): string {
  const text = element[0] + digits(nanosecond, 9).slice(0, element.length - 1);
  return element[1] === '9' ? text.replace(/[.,]?0*$/, '') : text;
}

function formatElement(element: string, time: CalendarTime, instant: Instant): string {
  switch (element) {
    case 'January':
    case 'Jan':
      return MONTHS[time.month - 1]!.slice(0, element === 'Jan' ? 3 : undefined);
    case 'Monday':
    case 'Mon':
      return WEEKDAYS[time.weekday]!.slice(0, element === 'Mon' ? 3 : undefined);
    case 'MST':
      return instant.zone.abbreviationAt(Number(unixSeconds(instant))) || formatOffset('-0700', time.offset);
    case 'PM':
      return time.hour < 12 ? 'AM' : 'PM';
    case 'pm':
      return time.hour < 12 ? 'am' : 'pm';
    case '_2':
      return String(time.day).padStart(2);
    case '__2':
      return String(time.yearDay).padStart(3);
    case '002':
      return digits(time.yearDay, 3);
  }
  if (/^[-Z]/.test(element)) return formatOffset(element, time.offset);
  if (/^[.,]/.test(element)) return formatFraction(element, time.nanosecond);
  return digits(NUMBERS[Number(element)]!(time), element.length);
}

export function formatTime(instant: Instant, layout: string): string {
  const time = toCalendar(instant);
  return layout.replace(LAYOUT_ELEMENT, (element) => formatElement(element, time, instant));
}
