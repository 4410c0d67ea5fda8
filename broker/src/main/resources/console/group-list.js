// A list of groups, with the most unacked messages first.

import { sparkline } from './chart.js';
import { backlogOf, diagnose } from './diagnosis.js';
import { h } from './dom.js';
import { count, duration, rate } from './format.js';
import { badge, empty, muted, name } from './parts.js';
import { groupLink, topicLink } from './route.js';
import { byText, list, numberColumn } from './table.js';

export const LAG_SERIES = [
  { field: 'lag', label: 'Not yet delivered', color: 'teal', filled: true },
  { field: 'pending', label: 'Delivered, not acked', color: 'violet' },
];

export const RATE_SERIES = [
  { field: 'published', label: 'Published', color: 'blue' },
  { field: 'delivered', label: 'Delivered', color: 'violet' },
  { field: 'acked', label: 'Acked', color: 'green' },
  { field: 'redelivered', label: 'Retried', color: 'orange' },
];

const ORDINARY_LAG_SECONDS = 5;

const orNone = (format) => (value) => (value ? format(value) : muted('0'));

const unacked = numberColumn('Unacked', 'strong', backlogOf, orNone(count));

const COLUMNS = [
  {
    label: 'Group',
    kind: 'clip.share',
    cell: (group) => h('a.strong', { href: groupLink(group) }, name(group.name)),
    compare: byText((group) => group.name),
  },
  {
    label: 'Topic',
    kind: 'clip.share.optional',
    cell: ({ topic }) => h('a.quiet', { href: topicLink(topic) }, name(topic)),
    compare: byText((group) => group.topic),
  },
  { label: 'State', cell: (group) => badge(diagnose(group)[0]) },
  { ...unacked, compare: (a, b) => unacked.compare(a, b) || b.deadLetters - a.deadLetters },
  numberColumn('Lag', 'optional', (group) => group.lag, orNone(count)),
  {
    label: 'Trend',
    kind: 'optional',
    cell: ({ samples, now }) =>
      sparkline(samples, LAG_SERIES[0], ORDINARY_LAG_SECONDS * (now.acked ?? 0)),
  },
  numberColumn('Oldest', 'optional', (group) => group.lagMs, orNone(duration)),
  numberColumn('Pending', 'optional', (group) => group.pending, orNone(count)),
  numberColumn('Acked', 'optional', (group) => group.now.acked, rate),
  numberColumn('Dead letters', 'optional', (group) => group.deadLetters, orNone(count)),
];

export const groupList = (params) =>
  list(
    {
      noun: 'groups',
      columns: COLUMNS,
      namesOf: (group) => [group.topic, group.name],
      sortedBy: 'Unacked',
      whenEmpty: () =>
        empty(
          'No groups to show',
          'A group appears when its first consumer starts. Try one:',
          'sluice consume orders --group billing',
        ),
    },
    params,
  );
