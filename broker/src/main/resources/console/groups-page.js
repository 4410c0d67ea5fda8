// The first page: every group, and the broker's totals.

import { chart } from './chart.js';
import { h } from './dom.js';
import { count, rate } from './format.js';
import { groupList, LAG_SERIES, RATE_SERIES } from './group-list.js';
import { record } from './history.js';
import { frame, heading } from './parts.js';
import { poll } from './poll.js';
import { listGroups, listTopics } from './readings.js';

/** Sums the rates themselves, since a sum of counters would jump when a group comes or goes. */
function totals(items, ...fields) {
  const total = (field) => {
    const known = items.map(({ now }) => now[field]).filter((value) => value !== undefined);
    return items.length && !known.length ? undefined : known.reduce((sum, n) => sum + n, 0);
  };
  return Object.fromEntries(fields.map((field) => [field, total(field)]));
}

export function groupsPage(context, params) {
  const charts = [chart('Lag of all groups', count, LAG_SERIES), chart('Rates', rate, RATE_SERIES)];
  const figures = h(
    'div.pair',
    null,
    charts.map(({ element }) => element),
  );
  const groups = groupList(params);
  const view = frame(figures, h('section.card', null, groups.element));

  async function read() {
    const topics = await listTopics(context);
    const listing = await listGroups(context, {}, topics.items);
    const samples = record([context.db], {
      ...totals(listing.items, 'lag', 'pending', 'delivered', 'acked', 'redelivered'),
      ...totals(topics.items, 'published'),
    });
    figures.hidden = !listing.items.length;
    charts.forEach((each) => each.update(samples));
    groups.update(listing);
    view.show();
    return topics.pauseMs + listing.pauseMs;
  }

  poll(context.signal, read, view.fail);
  return { title: 'Groups', section: 'groups', content: [heading(null, 'Groups'), view.element] };
}
