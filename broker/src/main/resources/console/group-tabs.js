// The panels under a group.

import { deadLetters } from './dead-letters.js';
import { h, patch } from './dom.js';
import { count, duration } from './format.js';
import { empty, facts, name } from './parts.js';
import { pending } from './pending.js';
import { groupLink } from './route.js';
import { byText, list, numberColumn } from './table.js';
import { textOf } from './text.js';

function consumers(context, group, params) {
  const held = (each) => groupLink(group, { tab: 'pending', consumer: each.name });
  const columns = [
    {
      label: 'Consumer',
      kind: 'clip.grow',
      // The API cannot ask for the messages of a consumer with an empty name.
      cell: (each) => (each.name ? h('a.strong', { href: held(each) }, name(each.name)) : name('')),
      compare: byText((each) => each.name),
    },
    numberColumn('Holds', '', (each) => each.pending),
    numberColumn(
      'Last asked',
      '',
      (each) => each.idleMs,
      (ms) => `${duration(ms)} ago`,
    ),
  ];
  const shown = list(
    {
      noun: 'consumers',
      columns,
      namesOf: (each) => [each.name],
      sortedBy: 'Consumer',
      whenEmpty: () =>
        empty(
          'No consumers',
          'Start one with an SDK, a Redis client or the command line:',
          'sluice consume TOPIC --group GROUP',
        ),
    },
    params,
  );
  return {
    element: shown.element,
    update: ({ consumers: items, consumerCount }) =>
      shown.update({ items, cut: items.length < consumerCount }),
  };
}

function policyFacts(policy) {
  const pair = (header) => `${textOf(header.name)}=${textOf(header.value)}`;
  return facts('fields.padded', [
    ['Ack deadline', duration(policy.ackDeadlineMs)],
    [
      'Attempts',
      policy.maxAttempts ? `${count(policy.maxAttempts)}, then dead letters` : 'no limit',
    ],
    ['Backoff', `${duration(policy.backoffMs)}, doubling up to ${duration(policy.maxBackoffMs)}`],
    ['Order', policy.ordered ? ['by the field ', name(textOf(policy.keyField))] : 'none'],
    ['Most in flight', `${count(policy.maxInFlight)} a partition`],
    ['Most held back', `${count(policy.maxHeld)} a partition`],
    ['Filter', name(policy.filter?.headers?.map(pair).join(', ') ?? 'none')],
    ['Consumer expiry', policy.consumerExpiryMs ? duration(policy.consumerExpiryMs) : 'never'],
  ]);
}

function policy() {
  const element = h('div');
  const none = () =>
    empty(
      'No policy',
      'The group behaves as in Redis. To give it deadlines, retries and dead letters:',
      'sluice group set TOPIC GROUP',
    );
  return {
    element,
    update: (group) => patch(element, group.policy ? policyFacts(group.policy) : none()),
  };
}

export const GROUP_TABS = [
  { id: 'consumers', label: 'Consumers', total: (group) => group.consumerCount, open: consumers },
  { id: 'pending', label: 'Pending', total: (group) => group.inFlight + group.held, open: pending },
  {
    id: 'dead-letters',
    label: 'Dead letters',
    total: (group) => group.deadLetters,
    open: deadLetters,
  },
  { id: 'policy', label: 'Policy', open: policy },
];
