// The small pieces that pages are made of.

import { ApiError } from './api.js';
import { h, patch } from './dom.js';
import { visible } from './text.js';

/** Users' text, on one line, and kept from changing the direction of what is around it. */
export const name = (text) =>
  text === '' ? muted('(empty)') : h('bdi', { title: visible(text) }, visible(text));

export const muted = (text) => h('span.muted', null, text);

export const badge = ({ tone, label }) => h(`span.badge.${tone}`, null, label);

export const button = (label, onclick, attributes) =>
  h('button', { type: 'button', onclick, ...attributes }, label);

export const form = (kind, submit, ...children) =>
  h(
    `form.${kind}`,
    {
      onsubmit(event) {
        event.preventDefault();
        submit();
      },
    },
    children,
  );

/** Takes [value, label] pairs. */
export const select = (attributes, options, chosen) =>
  h(
    'select',
    attributes,
    options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)),
  );

/** Takes [label, value, note] triples. */
export const facts = (kind, items) =>
  h(
    `dl.${kind}`,
    null,
    items.map(([label, value, note]) =>
      h('div', null, h('dt', null, label), h('dd', null, value), note && h('dd.note', null, note)),
    ),
  );

export const empty = (title, advice, command) =>
  h(
    'div.empty',
    null,
    h('h3', null, title),
    h('p', null, advice),
    command && h('code', null, command),
  );

const PROBLEMS = {
  AWAY: ['The broker is away', 'Check that it is running.'],
  PERMISSION_DENIED: ['You lack a right', 'An admin can grant it with sluice user.'],
  TOPIC_NOT_FOUND: ['No such topic', 'It may have been deleted, or be in another database.'],
  GROUP_NOT_FOUND: ['No such group', 'It may have been deleted, or be in another database.'],
};

export function problem(error) {
  if (!(error instanceof ApiError)) reportError(error);
  const [title, advice = ''] = PROBLEMS[error.reason] ?? ['That did not work'];
  return h(
    'div.problem',
    { role: 'alert' },
    h('strong', null, title),
    h('span', null, `${visible(error.message)} ${advice}`),
  );
}

/**
 * Holds a page's content back until it has data. When the broker is away the last figures stay,
 * under the banner that says so. They go if they are not for this user, or their subject is gone.
 */
export function frame(...children) {
  const notice = h('div.notice', null, h('p.loading', null, 'Loading…'));
  const content = h('div.stack', { hidden: true }, children);
  return {
    element: h('div', null, notice, content),
    show() {
      patch(notice);
      content.hidden = false;
    },
    fail(error) {
      if (error.reason === 'AWAY') return;
      patch(notice, problem(error));
      if (error.reason in PROBLEMS) content.hidden = true;
    },
  };
}

export const heading = (above, title, ...beside) =>
  h(
    'header.heading',
    null,
    h('div', null, above && h('p.crumbs', null, above), h('h1', null, title)),
    beside,
  );
