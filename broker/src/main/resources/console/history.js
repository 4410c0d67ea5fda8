// The last few minutes of readings of each topic and group, and the rates that follow from them.

export const HISTORY_MS = 5 * 60_000;
const RATE_WINDOW_MS = 10_000;
export const TREND_WINDOW_MS = 30_000;
const MIN_WINDOW_MS = 1000;
const MAX_GAP_MS = 90_000;

const histories = new Map();
let breaks = 0;
let sweptAt = 0;

/** Keeps the next readings from being compared with the last, as the broker may have restarted. */
export function breakHistory() {
  breaks++;
}

export function forgetHistory() {
  histories.clear();
}

/**
 * Adds a reading, and returns the key's samples. A sample has the gauges, and under each counter's
 * name its rate a second. Samples that share a `run` may be compared. A counter that falls has been
 * reset, and begins a new run, whose first sample has no rates.
 */
export function record(key, gauges, counters = {}) {
  const at = Date.now();
  const id = JSON.stringify(key);
  const samples = (histories.get(id) ?? []).filter((sample) => sample.at > at - HISTORY_MS);
  const last = samples.at(-1);
  const names = Object.keys(counters);
  const follows =
    last?.run.breaks === breaks &&
    at >= last.at &&
    at - last.at < MAX_GAP_MS &&
    names.every((name) => counters[name] >= last.counters[name]);
  const sample = { at, run: follows ? last.run : { breaks }, counters, ...gauges };
  samples.push(sample);
  for (const name of names) {
    sample[name] = slope(samples, (each) => each.counters[name], RATE_WINDOW_MS);
  }
  histories.set(id, samples);
  forgetBefore(at - HISTORY_MS);
  return samples;
}

function forgetBefore(time) {
  if (Math.abs(time - sweptAt) < RATE_WINDOW_MS) return;
  sweptAt = time;
  for (const [id, samples] of histories) {
    if (samples.at(-1).at <= time) histories.delete(id);
  }
}

/** How fast a value has changed of late, a second. Undefined until there is enough to go on. */
export function slope(samples, valueOf, windowMs = TREND_WINDOW_MS) {
  const last = samples.at(-1);
  let first = last;
  for (let i = samples.length - 2; samples[i]?.run === last.run; i--) {
    if (last.at - first.at >= windowMs) break;
    first = samples[i];
  }
  const ms = last.at - first.at;
  return ms < MIN_WINDOW_MS ? undefined : ((valueOf(last) - valueOf(first)) * 1000) / ms;
}
