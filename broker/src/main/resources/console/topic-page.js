// One topic: its figures, messages, groups and partitions.

import { chart } from './chart.js';
import { h, patch } from './dom.js';
import { count, dateTime, rate, retention, size } from './format.js';
import { groupList, RATE_SERIES } from './group-list.js';
import { idText, timeOf } from './ids.js';
import { messageBrowser } from './message-browser.js';
import { empty, facts, frame, heading, muted, name } from './parts.js';
import { poll } from './poll.js';
import { listGroups, topicFrom } from './readings.js';
import { link, topicLink } from './route.js';
import { list, numberColumn } from './table.js';
import { tabs } from './tabs.js';

function messages(context, topic, params) {
  const whenEmpty = () =>
    empty('No messages here', 'Publish one with sluice publish, and choose Newest.');
  const partitions = topic.partitions.length;
  return messageBrowser(context, { topic: topic.name, partitions, whenEmpty }, params);
}

function groups(context, topic, params) {
  const shown = groupList(params);
  const view = frame(shown.element);

  async function read() {
    const listing = await listGroups(context, { topic: topic.name }, [topic]);
    shown.update(listing);
    view.show();
    return listing.pauseMs;
  }

  poll(context.signal, read, view.fail);
  return { element: view.element, update: (latest) => (topic = latest) };
}

function partitions(context, { name: topic }, params) {
  const end = (id) => (id ? [idText(id), muted(dateTime(timeOf(id)))] : muted('none'));
  const browse = ({ index }) => topicLink(topic, { partition: String(index) });
  const columns = [
    {
      label: 'Partition',
      cell: (each) => h('a.strong', { href: browse(each) }, count(each.index)),
      compare: (a, b) => a.index - b.index,
    },
    numberColumn('Messages', '', (each) => Number(each.messages ?? 0)),
    { label: 'Oldest', kind: 'mono.spaced.optional', cell: ({ firstId }) => end(firstId) },
    { label: 'Newest', kind: 'mono.spaced.optional', cell: ({ lastId }) => end(lastId) },
  ];
  const namesOf = ({ index }) => [String(index)];
  const shown = list({ noun: 'partitions', columns, namesOf, sortedBy: 'Partition' }, params);
  return {
    element: shown.element,
    update: (latest) =>
      shown.update({ items: latest.partitions.map((each, index) => ({ ...each, index })) }),
  };
}

const TABS = [
  { id: 'messages', label: 'Messages', open: messages },
  { id: 'groups', label: 'Groups', total: (topic) => topic.groups, open: groups },
  {
    id: 'partitions',
    label: 'Partitions',
    total: (topic) => topic.partitions.length,
    open: partitions,
  },
];

export function topicPage(context, params) {
  const { topic: topicName = '' } = params;
  const figures = h('div.card');
  const published = chart('Rate', rate, [{ ...RATE_SERIES[0], filled: true }]);
  const panels = tabs(context, TABS, (more) => topicLink(topicName, more));
  const view = frame(h('div.pair', null, figures, published.element), panels.element);

  async function read() {
    const reply = await context.call('Admin/DescribeTopic', { topic: topicName });
    const topic = topicFrom(reply, context.db);
    patch(
      figures,
      facts('figures.grid', [
        ['Messages', count(topic.messages), `and ${count(topic.delayed)} delayed`],
        ['Size', size(topic.bytes), `${size(topic.memoryBytes)} in memory`],
        ['Keeps', retention(topic.retention)],
        ['Partitions', count(topic.partitions.length)],
      ]),
    );
    published.update(topic.samples);
    panels.update(topic);
    view.show();
  }

  panels.navigate(params);
  poll(context.signal, read, view.fail);
  const above = h('a', { href: link('topics') }, 'Topics');
  return {
    title: topicName,
    section: 'topics',
    content: [heading(above, name(topicName)), view.element],
    navigate: panels.navigate,
  };
}
