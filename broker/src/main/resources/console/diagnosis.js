// Says in plain words why a group is behind, and what to do about it. The labels are the
// statuses of sluice top, whose rules are in Reading.java.

import { count, duration, plural, rate } from './format.js';
import { slope, TREND_WINDOW_MS } from './history.js';

/** A message that has waited less than this is in the ordinary course of things. */
const BEHIND_MS = 5000;
const SILENT_MS = 10_000;
export const STUCK_MS = 30_000;

/** A backlog that changes by less than this part of the ack rate is holding steady. */
const STEADY_PART = 0.05;

export const backlogOf = ({ lag, pending }) => lag + pending;

/** Tells whether a counter has been watched for this long, and has not moved. */
function stoodStill({ samples, now }, counter, ms) {
  const then = samples.findLast(({ at }) => at <= now.at - ms);
  return then?.run === now.run && then.counters[counter] === now.counters[counter];
}

const worst = (items, valueOf) =>
  items.reduce((best, item) => (best && valueOf(best) >= valueOf(item) ? best : item), undefined);

export const mostFailed = (pending = []) =>
  worst(
    pending.filter(({ failures, consumer }) => failures && consumer === undefined),
    (each) => each.failures,
  );

function paused({ group }) {
  if (!group.paused) return undefined;
  return {
    tone: 'warn',
    label: 'Paused',
    blocks: true,
    title: 'The group is paused',
    text: `It delivers nothing until it is resumed, and has ${plural(group.lag, 'message')} waiting.`,
  };
}

function unclaimed({ group }) {
  if (group.policy || !group.held || group.lagMs < BEHIND_MS) return undefined;
  return {
    tone: 'bad',
    label: 'Unclaimed',
    blocks: true,
    title: 'Messages were given back, and nobody has claimed them',
    text: `The group has ${plural(group.held, 'message')} with no owner. It has no policy, so XREADGROUP > passes those over: only a claim or a gRPC fetch takes them. Use sluice claim --to, or give the group a policy with sluice group set.`,
    tab: 'pending',
  };
}

function unattended({ group, deliverable }) {
  if (group.paused || group.inFlight || !backlogOf(group)) return undefined;
  const finding = { tone: 'bad', label: 'No consumers', blocks: true };
  if (!group.consumerCount) {
    return {
      ...finding,
      title: 'The group has no consumers',
      text: `Nobody is there to take its ${plural(backlogOf(group), 'message')}. Start a consumer with this topic and group.`,
    };
  }
  if (!deliverable || group.lagMs < BEHIND_MS || group.atLimit) return undefined;
  // A listing has no consumers, so there it is enough that nothing goes out.
  const idleMs = group.consumers && Math.min(...group.consumers.map((each) => each.idleMs));
  const silent = group.consumers ? idleMs >= SILENT_MS : stoodStill(group, 'delivered', SILENT_MS);
  if (!silent) return undefined;
  return {
    ...finding,
    label: 'Not consuming',
    title: 'Its consumers have stopped asking for messages',
    text: `The last request was ${duration(idleMs)} ago. Check that they are running, and can reach the broker.`,
  };
}

function stuck({ group, pending = [] }) {
  const finding = {
    tone: 'bad',
    label: 'Stalled',
    title: 'A consumer is not acking what it holds',
  };
  const remedy = group.policy
    ? 'The message goes to another when its deadline passes, unless that is extended. Look for a handler that hangs.'
    : 'The group has no policy, so the message stays there until it is claimed. Hand it on with sluice claim --to, or give the group a policy with sluice group set.';
  const message = worst(pending, ({ idleMs = 0 }) => Number(idleMs));
  if (!(message?.idleMs >= STUCK_MS)) {
    const stalled =
      group.inFlight && group.lagMs >= STUCK_MS && stoodStill(group, 'acked', STUCK_MS);
    return (
      stalled && { ...finding, text: `Nothing has been acked of late. ${remedy}`, tab: 'pending' }
    );
  }
  return {
    ...finding,
    text: `It has had a message for ${duration(Number(message.idleMs))}. ${remedy}`,
    quotes: [['Consumer', message.consumer]],
    message,
    tab: 'pending',
  };
}

function waiting({ group, pending, failedKey }) {
  if (!group.policy || !group.held || group.lagMs < BEHIND_MS) return undefined;
  const message = mostFailed(pending);
  if (!message && group.paused) return undefined;
  if (!message) {
    const retrying = group.now.redelivered > 0;
    return {
      tone: 'warn',
      label: retrying ? 'Retrying' : 'Held',
      title: 'Messages wait for a retry, or behind their key',
      text: `It holds ${plural(group.held, 'message')} back. One key’s messages go in order, to one consumer at a time, so more consumers do not speed up a busy or failing key.`,
      tab: 'pending',
    };
  }
  const { maxAttempts } = group.policy;
  const behind = pending.some((each) => each.held);
  const end = maxAttempts
    ? `goes to dead letters after ${count(maxAttempts)}`
    : 'is retried for ever';
  return {
    tone: 'warn',
    label: 'Retrying',
    title: behind ? 'Failing messages hold up their keys' : 'Failed messages wait for a retry',
    text: `The group holds ${plural(group.held, 'message')} back. This one has failed ${plural(message.failures, 'time')}, and ${end}. Fix what makes it fail.`,
    quotes: [
      ['Key', failedKey],
      ['Error', message.error],
    ],
    message,
    tab: 'pending',
  };
}

/** The broker says whether there is a limit. The counts, which are sums, only suggest which. */
function capped({ group }) {
  if (!group.atLimit || group.paused || group.lagMs < BEHIND_MS) return undefined;
  const { maxInFlight, maxHeld } = group.policy ?? {};
  const [amount, state, option] =
    group.held >= maxHeld
      ? [maxHeld, 'held back', '--max-held']
      : group.inFlight >= maxInFlight
        ? [maxInFlight, 'in flight', '--max-in-flight']
        : [];
  return {
    tone: 'warn',
    label: 'At a limit',
    blocks: true,
    title: 'The group is at a limit',
    text: amount
      ? `A partition gives no new messages while it has ${count(amount)} ${state}. Raise that with sluice group set ${option}.`
      : 'The broker is short of memory, or the group must first finish what came before partitions were added.',
  };
}

/** A backlog that outgrows what was published has had a seek or a redrive, and shows no pace. */
function growthOf({ samples, now }) {
  const growth = slope(samples, backlogOf);
  const recent = samples.filter(({ at }) => now.at - at <= TREND_WINDOW_MS);
  return growth <= 0 || recent.some(({ published }) => growth <= 2 * published)
    ? growth
    : undefined;
}

function pace({ group, deliverable }, causes) {
  const { acked, published } = group.now;
  if (group.lagMs < BEHIND_MS || causes.some(({ blocks }) => blocks)) return undefined;
  // A group that has a cause, and less than a second's work besides, is keeping pace.
  if (causes.length && (!acked || deliverable <= acked)) return undefined;
  const growth = growthOf(group);
  const steady = growth === undefined || Math.abs(growth) <= acked * STEADY_PART;
  if (steady) {
    const trend = growth === undefined ? 'Measuring its pace…' : 'Its backlog is holding steady.';
    return {
      tone: 'info',
      label: 'Behind',
      title: 'The group is behind',
      text: `Its oldest unacked message is ${duration(group.lagMs)} old. ${trend}`,
    };
  }
  if (growth < 0) {
    return {
      tone: 'info',
      label: 'Catching up',
      title: 'The group is catching up',
      text: `Its backlog shrinks by ${rate(-growth)}, and at that pace is gone in ${duration((backlogOf(group) / -growth) * 1000)}.`,
    };
  }
  return {
    tone: 'warn',
    label: 'Falling behind',
    title: 'Its consumers are slower than the publishers',
    text: `Messages arrive at ${rate(published)} and are acked at ${rate(acked)}. Add consumers, or make the handler faster.`,
    tab: 'consumers',
  };
}

function dead({ group }) {
  if (!group.deadLetters) return undefined;
  return {
    tone: 'warn',
    label: 'Dead letters',
    title: `The group has ${plural(group.deadLetters, 'dead letter')}`,
    text: 'They failed for good, and hold nothing up. Read their errors, fix the cause, and redrive them.',
    tab: 'dead-letters',
  };
}

function healthy(group) {
  return {
    tone: 'good',
    label: 'Keeping up',
    title: 'The group is keeping up',
    text: backlogOf(group)
      ? `Its oldest unacked message is ${duration(group.lagMs)} old.`
      : 'It has no message left to deliver or ack.',
  };
}

/**
 * Returns findings, the weightiest first. Each has a `tone`, a short `label`, a `title` and a `text`.
 * It may have `quotes` of users' text, a pending `message` to look at, and a `tab` that says more.
 * One that `blocks` deliveries explains the group's pace too.
 *
 * @param evidence some `pending` messages and the `failedKey` of the most failed, if the user may read those
 */
export function diagnose(group, evidence) {
  const deliverable = backlogOf(group) - group.inFlight - group.held;
  const facts = { group, deliverable, ...evidence };
  const causes = [paused, unclaimed, unattended, capped, stuck, waiting]
    .map((rule) => rule(facts))
    .filter(Boolean);
  const trend = pace(facts, causes);
  const outweighs = trend?.tone === 'warn' && deliverable > group.held;
  const findings = [outweighs && trend, ...causes, !outweighs && trend, dead(facts)].filter(
    Boolean,
  );
  return findings.length ? findings : [healthy(group)];
}
