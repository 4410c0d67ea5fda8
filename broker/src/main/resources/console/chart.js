// Line charts of a history's samples.

import { h, patch, svg } from './dom.js';
import { clock, compact } from './format.js';
import { HISTORY_MS } from './history.js';

const WIDTH = 1000;
const HEIGHT = 200;
const MIN_SPAN_MS = 60_000;
const GRID = [1, 0.5, 0];

/** Returns a top for the axis whose half is round too. */
function roundUp(value) {
  if (value <= 2) return 2;
  const unit = 10 ** Math.floor(Math.log10(value));
  const steps = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((step) => step * unit);
  return steps.find((top) => top >= value && top % 2 === 0);
}

function scaleOf(samples, fields, minSpanMs = MIN_SPAN_MS, minTop = 0) {
  const end = samples.at(-1).at;
  const span = Math.min(HISTORY_MS, Math.max(minSpanMs, end - samples[0].at));
  const top = roundUp(
    Math.max(minTop, ...fields.flatMap((f) => samples.map((sample) => sample[f] ?? 0))),
  );
  return {
    top,
    timeAt: (fraction) => end - span * (1 - fraction),
    x: (sample) => (WIDTH * (1 - (end - sample.at) / span)).toFixed(1),
    y: (value) => (HEIGHT * (1 - value / top)).toFixed(1),
  };
}

/** Draws nothing across a gap in the readings. */
function line(samples, { field, color, filled }, { x, y }) {
  const stretches = [];
  samples.forEach((sample, index) => {
    if (sample[field] === undefined) return;
    const before = samples[index - 1];
    if (before?.run !== sample.run || before[field] === undefined) stretches.push([]);
    stretches.at(-1).push(sample);
  });
  const points = (stretch) => stretch.map((sample) => `${x(sample)} ${y(sample[field])}`).join('L');
  const path = (kind, draw) => svg('path', { class: kind, d: stretches.map(draw).join('') });
  return svg(
    'g',
    { class: color },
    filled && path('area', (each) => `M${x(each[0])} ${HEIGHT}L${points(each)}V${HEIGHT}Z`),
    path('line', (each) => `M${points(each)}h0`),
  );
}

const canvas = (attributes, ...children) =>
  svg(
    'svg',
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', ...attributes },
    children,
  );

/** With `minTop`, what is too small to matter looks flat. */
export function sparkline(samples, series, minTop) {
  const drawing = line(
    samples,
    { ...series, filled: true },
    scaleOf(samples, [series.field], 1, minTop),
  );
  return canvas({ class: 'sparkline', 'aria-hidden': 'true' }, drawing);
}

/**
 * A chart whose legend gives the latest values, or those under the pointer.
 *
 * @param series each with a sample's `field`, a `label`, a `color`, and perhaps `filled`
 */
export function chart(title, format, series) {
  const element = h('figure.card.chart');
  let samples;
  let pointer;

  function point(fraction) {
    pointer = fraction;
    draw();
  }

  function onpointermove({ clientX, currentTarget }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    point((clientX - left) / width);
  }

  function draw() {
    const scale = scaleOf(
      samples,
      series.map(({ field }) => field),
    );
    const distance = (sample) => Math.abs(sample.at - scale.timeAt(pointer ?? 1));
    const shown = samples.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    const pointed = pointer !== undefined;
    const legend = series.map(({ field, label, color }) =>
      h(`li.${color}`, null, label, h('b', null, format(shown[field]))),
    );
    const grid = GRID.map((part) => `M0 ${HEIGHT * part}H${WIDTH}`).join('');
    const tick = (text) => h('span', null, text);
    patch(
      element,
      h('figcaption', null, h('h2', null, title), h('time', null, pointed && clock(shown.at))),
      h('ul.legend', null, legend),
      h(
        'div.plot',
        { 'aria-hidden': 'true' },
        h(
          'div.y-axis',
          null,
          GRID.map((part) => tick(compact(scale.top * part))),
        ),
        canvas(
          { onpointermove, onpointerleave: () => point(undefined) },
          svg('path', { class: 'grid', d: grid }),
          series.map((each) => line(samples, each, scale)).reverse(),
          pointed && svg('path', { class: 'cursor', d: `M${scale.x(shown)} 0V${HEIGHT}` }),
        ),
        h(
          'div.x-axis',
          null,
          [0, 0.5, 1].map((part) => tick(clock(scale.timeAt(part)))),
        ),
      ),
    );
  }

  return {
    element,
    update(latest) {
      samples = latest;
      draw();
    },
  };
}
