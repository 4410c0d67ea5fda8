// Pages through a topic's messages, newest first. It reads when asked to, and does not poll.

import { allow } from './api.js';
import { fill, h, patch } from './dom.js';
import { count, dateTime, size } from './format.js';
import { compareIds, idText, MAX_PART, parseId, partitionOf, timeOf } from './ids.js';
import { newerPageAt, readPage } from './message-pages.js';
import { messageView } from './message-view.js';
import { button, empty, form, muted, name, problem, select } from './parts.js';
import { idInput, timeInput } from './place-input.js';
import { remember } from './route.js';
import { pager, row, table } from './table.js';
import { lengthOf, textOf } from './text.js';

/** Each partition on show costs a call, whose reply may be 4 MiB. */
const MAX_MERGED_PARTITIONS = 16;
const PREVIEW_BYTES = 200;
const PREVIEW_HEADERS = 8;

const preview = (base64) => textOf(base64, PREVIEW_BYTES);

/** A Redis entry often has no value, and its fields are then all that there is to show. */
function summary({ value, headers = [] }) {
  if (value !== undefined) return preview(value);
  const pair = (header) => `${preview(header.name)}=${preview(header.value)}`;
  return headers.slice(0, PREVIEW_HEADERS).map(pair).join(' ');
}

export const KEY_COLUMN = {
  label: 'Key',
  kind: 'mono.clip.key.optional',
  cell: ({ key }) => (key === undefined ? muted('none') : name(preview(key))),
};

export const timeColumn = (label) => ({
  label,
  kind: 'optional',
  cell: ({ id }) => dateTime(timeOf(id)),
});

const COLUMNS = [
  timeColumn('Stored'),
  KEY_COLUMN,
  { label: 'Value', kind: 'mono.clip.grow', cell: (message) => name(summary(message)) },
  { label: 'Size', kind: 'number.optional', cell: ({ value }) => size(lengthOf(value)) },
];

function jumpForm(toId, toTime) {
  const inputs = { id: idInput(), time: timeInput() };
  const holder = h('span', null, inputs.id.element);
  const kind = select(
    { 'aria-label': 'Jump to', onchange: () => fill(holder, inputs[kind.value].element) },
    [
      ['id', 'Jump to ID'],
      ['time', 'Jump to time'],
    ],
  );
  const jump = () => (kind.value === 'id' ? toId : toTime)(inputs[kind.value].read());
  return form('jump', jump, kind, holder, h('button', { type: 'submit' }, 'Go'));
}

/**
 * The parameters are `partition`, `from`, which is the ID that heads the page, and `open`, the ID of
 * the message that is shown in full.
 */
export function messageBrowser(context, options, params) {
  const { topic, partitions, columns = COLUMNS } = options;
  const numbers = Array.from({ length: partitions }, (_, index) => index);
  const canMerge = partitions <= MAX_MERGED_PARTITIONS;
  const chooser = select({ 'aria-label': 'Partition', onchange: () => load({}) }, [
    ...(canMerge ? [['', 'All partitions']] : []),
    ...numbers.map((index) => [String(index), `Partition ${count(index)}`]),
  ]);
  const body = h('div', null, h('p.loading', null, 'Loading…'));
  let place, page;
  let loads = 0;

  const range = () => ({ topic, partitions: chooser.value ? [Number(chooser.value)] : numbers });

  /** Takes a place, or a promise of one. Of loads that overlap, only the last is shown. */
  async function load(wanted) {
    const mine = ++loads;
    try {
      const { from, open } = await wanted;
      const read = await readPage(context.call, { ...range(), from, reverse: true }).catch(
        allow('TOPIC_NOT_FOUND'),
      );
      if (mine !== loads) return;
      place = { from, open };
      page = read ?? { messages: [] };
      draw();
    } catch (error) {
      if (mine === loads && !context.signal.aborted) fill(body, problem(error));
    }
  }

  function toId(id) {
    if (chooser.value && partitionOf(id) < partitions) chooser.value = String(partitionOf(id));
    load({ from: id, open: id });
  }

  function toTime(ms) {
    load({ from: { partition: partitions - 1, ms: String(ms + 999), seq: String(MAX_PART) } });
  }

  const isOpen = ({ id }) => Boolean(place.open) && compareIds(id, place.open) === 0;

  function opener(message) {
    const toggle = () => {
      place.open = isOpen(message) ? undefined : message.id;
      draw();
    };
    return button(idText(message.id), toggle, {
      class: 'opener',
      'aria-expanded': String(isOpen(message)),
    });
  }

  function draw() {
    const { from, open } = place;
    remember({ partition: chooser.value, from: from && idText(from), open: open && idText(open) });
    const all = [{ label: 'ID', kind: 'mono', cell: opener }, ...columns];
    const detail = h('td', { colspan: all.length });
    const rows = page.messages.map((message) => [
      row(all, message, idText(message.id)),
      isOpen(message) && h('tr.detail', { 'data-key': `in ${idText(message.id)}` }, detail),
    ]);
    const opened = page.messages.find(isOpen);
    const nothing = from ? empty('Nothing this old', 'Go to newer messages.') : options.whenEmpty();
    const newer = () =>
      newerPageAt(context.call, { ...range(), from }).then((id) => ({ from: id }));
    patch(
      body,
      open && !opened && h('p.footnote', null, `The topic holds no message ${idText(open)}.`),
      rows.length ? table(all, rows) : nothing,
      (from || page.next) &&
        pager(
          'Newest first',
          ['Newer', from && (() => load(newer()))],
          ['Older', page.next && (() => load({ from: page.next }))],
        ),
    );
    // It has state of its own, so it is put in place whole.
    if (opened) fill(body.querySelector('tr.detail > td'), messageView(opened));
  }

  const [from, open] = [parseId(params.from), parseId(params.open)];
  const partition = params.partition ?? (canMerge ? '' : String(partitionOf(open ?? {})));
  if (numbers.map(String).includes(partition)) chooser.value = partition;
  load({ from: from ?? open, open });

  const toolbar = h(
    'div.toolbar',
    null,
    partitions > 1 && chooser,
    button('Newest', () => load({})),
    jumpForm(toId, toTime),
    options.action,
  );
  return {
    element: h('div', null, toolbar, body),
    reload: () => load({ from: place?.from }),
  };
}
