// Reads several partitions as one sequence in the order of time, so that one ID marks any page.

import { compareIds, MAX_PART } from './ids.js';

const PAGE_MESSAGES = 20;
const LOWEST = { ms: '0', seq: '0' };
const HIGHEST = { ms: String(MAX_PART), seq: String(MAX_PART) };

/**
 * Returns the `messages` at and beyond `from`, and the ID that begins the `next` page, if any.
 * With no `from` it begins at an end of the topic.
 */
export async function readPage(call, { topic, partitions, from, reverse }) {
  const [first, last] = reverse ? [HIGHEST, LOWEST] : [LOWEST, HIGHEST];
  const order = (a, b) => (reverse ? compareIds(b, a) : compareIds(a, b));
  const replies = await Promise.all(
    partitions.map((partition) =>
      call('Broker/Read', {
        topic,
        start: { ...(from ?? first), partition },
        end: { ...last, partition },
        maxMessages: PAGE_MESSAGES + 1,
        reverse,
      }),
    ),
  );
  // A reply that is cut short by size hides what follows it, so the page ends there.
  const [horizon] = replies.flatMap(({ next }) => next ?? []).sort(order);
  const messages = replies
    .flatMap((reply) => reply.messages ?? [])
    .filter(({ id }) => (!from || order(id, from) >= 0) && (!horizon || order(id, horizon) < 0))
    .sort((a, b) => order(a.id, b.id));
  const next = messages[PAGE_MESSAGES]?.id ?? horizon;
  if (next && !messages.length) return readPage(call, { topic, partitions, from: next, reverse });
  return { messages: messages.slice(0, PAGE_MESSAGES), next };
}

/** Returns the ID that heads the page before the one at `from`, or undefined if that is the newest. */
export async function newerPageAt(call, { topic, partitions, from }) {
  return (await readPage(call, { topic, partitions, from, reverse: false })).next;
}

export async function readOne(call, topic, id) {
  return (await call('Broker/Read', { topic, start: id, end: id, maxMessages: 1 })).messages?.[0];
}
