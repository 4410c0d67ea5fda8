// Tables, and lists that can be filtered, sorted and paged.

import { h, patch } from './dom.js';
import { count } from './format.js';
import { button, empty } from './parts.js';
import { remember } from './route.js';

const PAGE_ROWS = 25;

/** A column has a `label`, a `cell(item)`, and perhaps a `kind`: classes, joined by dots. */
export const row = (columns, item, key) =>
  h(
    'tr',
    { 'data-key': key },
    columns.map(({ cell, kind = '' }) => h(`td.${kind}`, null, cell(item))),
  );

const plainHeading = ({ label, kind = '' }) => h(`th.${kind}`, { scope: 'col' }, label);

export const table = (columns, rows, heading = plainHeading) =>
  h('table', null, h('thead', null, h('tr', null, columns.map(heading))), h('tbody', null, rows));

/** Takes [label, action] pairs. One with no action stays focusable, as it may have just been used. */
export const pager = (summary, ...steps) =>
  h(
    'div.pager',
    null,
    h('span', null, summary),
    steps.map(([label, go]) => button(label, go || null, { 'aria-disabled': !go && 'true' })),
  );

/** A column that sorts with the highest first. */
export const numberColumn = (label, kind, valueOf, format = count) => ({
  label,
  kind: `number.${kind}`,
  cell: (item) => format(valueOf(item)),
  compare: (a, b) => (valueOf(b) ?? 0) - (valueOf(a) ?? 0),
  descending: true,
});

export const byText = (textOf) => (a, b) => (textOf(a) > textOf(b)) - (textOf(a) < textOf(b));

/**
 * A live list. A column with a `compare` can be sorted by. Rows keep their order while the pointer
 * or the focus is among them, so that none moves away from under a click.
 *
 * @param namesOf gives the names that identify an item, and that the filter searches
 */
export function list({ noun, columns, namesOf, sortedBy, whenEmpty }, params) {
  const sortable = (label) => columns.find((column) => column.compare && column.label === label);
  const keyOf = (item) => JSON.stringify(namesOf(item));
  let sorted = sortable(params.sort) ?? sortable(sortedBy);
  let page = Math.max(1, parseInt(params.page, 10) || 1);
  let listing = { items: [] };
  let order = new Map();

  const body = h('div');
  const filter = h('input', {
    type: 'search',
    value: params.q,
    placeholder: `Filter ${noun}`,
    'aria-label': `Filter ${noun}`,
    oninput: () => go(1, { q: filter.value }),
  });
  const toolbar = h('div.toolbar', { hidden: true }, filter);

  function go(newPage, changes) {
    page = newPage;
    remember({ page: page > 1 && page, ...changes });
    draw();
  }

  function heading(column) {
    if (!column.compare) return plainHeading(column);
    const label = button(column.label, () => {
      sorted = column;
      go(1, { sort: column.label });
    });
    const element = plainHeading({ ...column, label });
    if (column === sorted) element.ariaSort = column.descending ? 'descending' : 'ascending';
    return element;
  }

  function draw(keepOrder) {
    const wanted = filter.value.toLowerCase();
    const matches = listing.items
      .filter((item) => namesOf(item).some((name) => name.toLowerCase().includes(wanted)))
      .map((item) => ({ item, key: keyOf(item) }));
    const place = ({ key }) => order.get(key) ?? order.size;
    matches.sort((a, b) => (keepOrder ? place(a) - place(b) : sorted.compare(a.item, b.item)));
    order = new Map(matches.map(({ key }, index) => [key, index]));
    toolbar.hidden = !listing.items.length;
    if (!matches.length) {
      const noMatch = empty(`No ${noun} match`, 'Try a shorter part of the name.');
      patch(body, listing.items.length ? noMatch : whenEmpty());
      return;
    }
    const pages = Math.ceil(matches.length / PAGE_ROWS);
    page = Math.min(page, pages);
    const first = (page - 1) * PAGE_ROWS;
    const rows = matches
      .slice(first, first + PAGE_ROWS)
      .map(({ item, key }) => row(columns, item, key));
    patch(
      body,
      table(columns, rows, heading),
      pages > 1 &&
        pager(
          `${count(first + 1)}–${count(first + rows.length)} of ${count(matches.length)}`,
          ['Previous', page > 1 && (() => go(page - 1))],
          ['Next', page < pages && (() => go(page + 1))],
        ),
      listing.cut &&
        h('p.footnote', null, `Only the first ${count(listing.items.length)} by name are listed.`),
    );
  }

  return {
    element: h('div', null, toolbar, body),
    update(latest) {
      listing = latest;
      draw(Boolean(body.querySelector('tbody:hover, tbody:focus-within')));
    },
  };
}
