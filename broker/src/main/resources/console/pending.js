// A group's pending messages, a live page at a time.

import { h, patch } from './dom.js';
import { count, duration, plural } from './format.js';
import { idText, parseId, timeOf } from './ids.js';
import { badge, empty, frame, muted, name } from './parts.js';
import { poll } from './poll.js';
import { groupLink, remember, topicLink } from './route.js';
import { pager, row, table } from './table.js';

const PAGE_MESSAGES = 25;

export const messageLink = (topic, id) => topicLink(topic, { open: idText(id) });

function state({ consumer, idleMs, dueInMs, held }, { policy }) {
  if (consumer !== undefined) {
    return [badge({ tone: 'info', label: 'In flight' }), muted(`for ${duration(Number(idleMs))}`)];
  }
  if (!policy) return badge({ tone: 'warn', label: 'Unclaimed' });
  if (held) return badge({ tone: 'plain', label: 'Behind its key' });
  if (dueInMs === undefined) return badge({ tone: 'plain', label: 'Given back' });
  const when = Number(dueInMs) ? `in ${duration(Number(dueInMs))}` : 'is due';
  return [badge({ tone: 'warn', label: 'Retry' }), muted(when)];
}

const columns = (group) => [
  {
    label: 'ID',
    kind: 'mono',
    cell: ({ id }) => h('a', { href: messageLink(group.topic, id) }, idText(id)),
  },
  {
    label: 'Age',
    kind: 'number',
    cell: ({ id }) => duration(Math.max(0, Date.now() - timeOf(id))),
  },
  { label: 'State', kind: 'spaced', cell: (message) => state(message, group) },
  {
    label: 'Consumer',
    kind: 'clip.key',
    cell: ({ consumer }) => consumer !== undefined && name(consumer),
  },
  { label: 'Attempts', kind: 'number', cell: ({ attempt = '0' }) => count(attempt) },
  { label: 'Last error', kind: 'clip.grow.error', cell: ({ error }) => error && name(error) },
];

export function pending(context, group, { consumer, from }) {
  const body = h('div');
  const view = frame(body);
  /** Where each page so far begins. The last is the one on show. */
  const starts = parseId(from) ? [undefined, parseId(from)] : [undefined];

  function turn(change) {
    change();
    remember({ from: starts.at(-1) && idText(starts.at(-1)) });
    refresh();
  }

  async function read() {
    const start = starts.at(-1);
    const request = { topic: group.topic, group: group.name, consumer, start };
    const { messages = [], next } = await context.call('Broker/ListPending', {
      ...request,
      maxMessages: PAGE_MESSAGES,
    });
    const shown = columns(group);
    const rows = messages.map((message) => row(shown, message, idText(message.id)));
    const everyone = h('a', { href: groupLink(group, { tab: 'pending' }) }, 'Show all');
    const onward = next && (() => starts.at(-1) === next || turn(() => starts.push(next)));
    patch(
      body,
      consumer && h('p.footnote', null, 'Only what ', name(consumer), ' holds. ', everyone),
      rows.length
        ? table(shown, rows)
        : empty('Nothing is pending here', 'A message is pending from its delivery until its ack.'),
      (start || next) &&
        pager(
          `${plural(rows.length, 'message')}, by partition and then oldest first`,
          ['Previous', start && (() => starts.length > 1 && turn(() => starts.pop()))],
          ['Next', onward],
        ),
    );
    view.show();
  }

  const refresh = poll(context.signal, read, view.fail);
  return { ...view, update: (latest) => (group = latest) };
}
