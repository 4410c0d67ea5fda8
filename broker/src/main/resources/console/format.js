// Numbers, sizes and times as people read them. A figure that is not known yet is a dash.

const UNKNOWN = '–';
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const small = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

export const count = (n) => (n === undefined ? UNKNOWN : whole.format(n));

export const compact = (n) => short.format(n);

export const plural = (n, noun) => `${count(n)} ${noun}${Number(n) === 1 ? '' : 's'}`;

export const rate = (n) => (n === undefined ? UNKNOWN : `${(n < 10 ? small : whole).format(n)}/s`);

export function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
  const power = bytes < 1024 ? 0 : Math.floor(Math.log2(bytes) / 10);
  return `${small.format(bytes / 1024 ** power)} ${units[power]}`;
}

const TIME_UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
];

/** Gives the two largest units, as in '3 min 20 s'. */
export function duration(ms) {
  const first = TIME_UNITS.findIndex(([, unitMs]) => ms >= unitMs);
  if (first < 0) return `${count(ms)} ms`;
  const [[unit, unitMs], lesser] = TIME_UNITS.slice(first);
  const rest = lesser ? Math.floor((ms % unitMs) / lesser[1]) : 0;
  return `${count(Math.floor(ms / unitMs))} ${unit}${rest ? ` ${rest} ${lesser[0]}` : ''}`;
}

const twoDigits = (...parts) => parts.map((part) => String(part).padStart(2, '0'));

export function clock(ms) {
  const date = new Date(ms);
  return twoDigits(date.getHours(), date.getMinutes(), date.getSeconds()).join(':');
}

/** In the browser's time zone. A Redis client may choose an ID that is no time at all. */
export function dateTime(ms) {
  const date = new Date(ms);
  if (Number.isNaN(date.getTime())) return UNKNOWN;
  return `${twoDigits(date.getFullYear(), date.getMonth() + 1, date.getDate()).join('-')} ${clock(ms)}`;
}

export function retention({ maxAgeMs, maxBytes, maxCount, ...flags } = {}) {
  const rules = [
    maxAgeMs && duration(Number(maxAgeMs)),
    maxBytes && size(Number(maxBytes)),
    maxCount && plural(maxCount, 'message'),
    flags.whenAcked && 'until acked',
    flags.compact && 'latest of each key',
    flags.discardUnacked && 'discards unacked',
  ];
  return rules.filter(Boolean).join(', ') || 'everything';
}
