import { caller } from './api.js';
import { fill, h, patch } from './dom.js';
import { count } from './format.js';

/**
 * The panels under a topic or a group. A tab has an `id`, a `label`, perhaps a `total(subject)`,
 * and `open(context, subject, params)`, which returns an `element` and perhaps `update(subject)`.
 * Each panel's context ends when another takes its place.
 */
export function tabs(context, definitions, linkTo) {
  const bar = h('nav.tabs', { 'aria-label': 'Sections' });
  const holder = h('div');
  let params, subject, panel, life;

  function draw() {
    const chosen = definitions.find(({ id }) => id === params.tab) ?? definitions[0];
    const links = definitions.map(({ id, label, total }) =>
      h(
        'a',
        { href: linkTo({ tab: id }), 'aria-current': id === chosen.id && 'page' },
        label,
        total && h('span.total', null, count(total(subject))),
      ),
    );
    patch(bar, links);
    if (!panel) {
      life = new AbortController();
      const signal = AbortSignal.any([context.signal, life.signal]);
      panel = chosen.open(
        { ...context, signal, call: caller(context.db, signal) },
        subject,
        params,
      );
      fill(holder, panel.element);
    }
    panel.update?.(subject);
  }

  const element = h('section.card', null, bar, holder);
  return {
    element,
    navigate(latest) {
      params = latest;
      life?.abort();
      panel = undefined;
      if (!subject) return;
      draw();
      // The link may have been one far above.
      if (bar.getBoundingClientRect().top > innerHeight * 0.75) element.scrollIntoView();
    },
    update(latest) {
      subject = latest;
      draw();
    },
  };
}
