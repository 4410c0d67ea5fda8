// One group: why it is behind, its figures and charts, and what can be done to it.

import { chart } from './chart.js';
import { diagnose } from './diagnosis.js';
import { h, patch } from './dom.js';
import { evidenceReader } from './evidence.js';
import { count, duration, rate } from './format.js';
import { pauseOrResume, seek } from './group-actions.js';
import { LAG_SERIES, RATE_SERIES } from './group-list.js';
import { GROUP_TABS } from './group-tabs.js';
import { button, facts, frame, heading, name } from './parts.js';
import { messageLink } from './pending.js';
import { poll } from './poll.js';
import { groupFrom, topicFrom } from './readings.js';
import { groupLink, link, topicLink } from './route.js';
import { tabs } from './tabs.js';

function finding(group, { tone, label, title, text, quotes = [], message, tab }) {
  const quoted = quotes.filter(([, quote]) => quote).map(([what, quote]) => [what, name(quote)]);
  const more = GROUP_TABS.find(({ id }) => id === tab);
  return h(
    `li.finding.${tone}`,
    { 'data-key': label },
    h(
      'div',
      null,
      h('h2', null, title),
      h('p', null, text),
      quoted.length > 0 && facts('quotes', quoted),
    ),
    h(
      'div.actions',
      null,
      message && h('a.button', { href: messageLink(group.topic, message.id) }, 'See the message'),
      more && h('a.button', { href: groupLink(group, { tab }) }, `See ${more.label.toLowerCase()}`),
    ),
  );
}

const figuresOf = (group) =>
  facts('figures', [
    ['Lag', count(group.lag), 'not yet delivered'],
    ['Oldest', group.lagMs ? duration(group.lagMs) : 'none', 'message not yet acked'],
    ['In flight', count(group.inFlight), 'with consumers now'],
    ['Held back', count(group.held), group.policy ? 'for a retry or a key' : 'until claimed'],
    ['Dead letters', count(group.deadLetters), 'failed for good'],
  ]);

export function groupPage(outer, params) {
  const request = { topic: params.topic ?? '', group: params.group ?? '' };
  const context = { ...outer, refresh: () => refresh() };
  const readEvidence = evidenceReader(context, request);
  const actions = h('div.actions');
  const findings = h('ul.card.findings', { 'aria-label': 'Diagnosis' });
  const figures = h('div.card');
  const charts = [chart('Lag', count, LAG_SERIES), chart('Rates', rate, RATE_SERIES)];
  const panels = tabs(context, GROUP_TABS, (more) => link('group', { ...request, ...more }));
  const pair = h(
    'div.pair',
    null,
    charts.map(({ element }) => element),
  );
  const view = frame(findings, figures, pair, panels.element);

  async function read() {
    const { call, db } = context;
    const [topicReply, groupReply] = await Promise.all([
      call('Admin/DescribeTopic', { topic: request.topic }),
      call('Admin/DescribeGroup', request),
    ]);
    const topic = topicFrom(topicReply, db);
    const group = groupFrom({ consumers: [], ...groupReply }, db, topic);
    const evidence = await readEvidence(group);
    patch(
      actions,
      button(group.paused ? 'Resume…' : 'Pause…', () => pauseOrResume(context, group), {
        class: group.paused && 'primary',
      }),
      button('Seek…', () => seek(context, group, topic)),
    );
    patch(
      findings,
      diagnose(group, evidence).map((each) => finding(group, each)),
    );
    patch(figures, figuresOf(group));
    charts.forEach((each) => each.update(group.samples));
    panels.update(group);
    view.show();
  }

  panels.navigate(params);
  const refresh = poll(context.signal, read, view.fail);
  const above = h('a', { href: link('groups') }, 'Groups');
  const topic = h(
    'small',
    null,
    'on ',
    h('a', { href: topicLink(request.topic) }, name(request.topic)),
  );
  return {
    title: request.group,
    section: 'groups',
    content: [heading(above, [name(request.group), ' ', topic], actions), view.element],
    navigate: panels.navigate,
  };
}
