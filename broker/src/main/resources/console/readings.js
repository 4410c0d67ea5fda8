// Reads topics and groups from the broker, and adds each reading to its history.

import { record } from './history.js';

const MAX_LISTED = 20_000;
const PAGE_SIZE = 500;

/** The pause that each page of a listing earns, so the broker's load does not grow with its size. */
const PAUSE_PER_PAGE_MS = 500;

/** The API leaves out numbers that are zero, and gives 64-bit counts as strings. */
const numbers = (reply, ...names) =>
  Object.fromEntries(names.map((name) => [name, Number(reply[name] ?? 0)]));

export function topicFrom(reply, db) {
  const gauges = numbers(reply, 'messages', 'bytes');
  const samples = record([db, reply.name], gauges, numbers(reply, 'published'));
  return {
    ...reply,
    ...gauges,
    ...numbers(reply, 'memoryBytes', 'groups', 'delayed'),
    samples,
    now: samples.at(-1),
  };
}

/** `topic` supplies the publish rate, if it is at hand. */
export function groupFrom(reply, db, topic) {
  const gauges = numbers(reply, 'lag', 'pending');
  const samples = record(
    [db, reply.topic, reply.name],
    { ...gauges, published: topic?.now.published },
    numbers(reply, 'delivered', 'redelivered', 'acked'),
  );
  return {
    ...reply,
    ...gauges,
    ...numbers(reply, 'lagMs', 'inFlight', 'held', 'deadLetters', 'consumerCount'),
    consumers: reply.consumers?.map((each) => ({ ...each, ...numbers(each, 'pending', 'idleMs') })),
    samples,
    now: samples.at(-1),
  };
}

async function list(call, method, request, itemsOf) {
  const items = [];
  let pages = 0;
  let pageToken;
  do {
    const reply = await call(method, { ...request, pageSize: PAGE_SIZE, pageToken });
    items.push(...itemsOf(reply));
    pageToken = reply.nextPageToken;
    pages++;
  } while (pageToken && items.length < MAX_LISTED && pages < (2 * MAX_LISTED) / PAGE_SIZE);
  return { items, cut: Boolean(pageToken), pauseMs: pages * PAUSE_PER_PAGE_MS };
}

export const listTopics = ({ call, db }) =>
  list(call, 'Admin/ListTopics', {}, ({ topics = [] }) =>
    topics.map((topic) => topicFrom(topic, db)),
  );

/** Lists the groups of the topic that the request names, or all of them. */
export function listGroups({ call, db }, request, topics) {
  const byName = new Map(topics.map((topic) => [topic.name, topic]));
  return list(call, 'Admin/ListGroups', request, ({ groups = [] }) =>
    groups.map((group) => groupFrom(group, db, byName.get(group.topic))),
  );
}
