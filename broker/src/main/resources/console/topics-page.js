// Every topic.

import { sparkline } from './chart.js';
import { h } from './dom.js';
import { rate, retention, size } from './format.js';
import { empty, frame, heading, name } from './parts.js';
import { poll } from './poll.js';
import { listTopics } from './readings.js';
import { topicLink } from './route.js';
import { byText, list, numberColumn } from './table.js';

const PUBLISHED = { field: 'published', color: 'blue' };

const COLUMNS = [
  {
    label: 'Topic',
    kind: 'clip.share',
    cell: (topic) => h('a.strong', { href: topicLink(topic.name) }, name(topic.name)),
    compare: byText((topic) => topic.name),
  },
  numberColumn('Published', '', (topic) => topic.now.published, rate),
  { label: 'Trend', kind: 'optional', cell: ({ samples }) => sparkline(samples, PUBLISHED) },
  numberColumn('Messages', '', (topic) => topic.messages),
  numberColumn('Size', 'optional', (topic) => topic.bytes, size),
  numberColumn('Partitions', 'optional', (topic) => topic.partitions.length),
  numberColumn('Groups', 'optional', (topic) => topic.groups),
  {
    label: 'Keeps',
    kind: 'clip.share.optional',
    cell: (topic) => name(retention(topic.retention)),
  },
];

export function topicsPage(context, params) {
  const topics = list(
    {
      noun: 'topics',
      columns: COLUMNS,
      namesOf: (topic) => [topic.name],
      sortedBy: 'Topic',
      whenEmpty: () =>
        empty(
          'No topics to show',
          'A topic appears with its first message. Try one:',
          'echo hello | sluice publish orders',
        ),
    },
    params,
  );
  const view = frame(h('section.card', null, topics.element));

  async function read() {
    const listing = await listTopics(context);
    topics.update(listing);
    view.show();
    return listing.pauseMs;
  }

  poll(context.signal, read, view.fail);
  return { title: 'Topics', section: 'topics', content: [heading(null, 'Topics'), view.element] };
}
