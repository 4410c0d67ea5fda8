// Gathers what a diagnosis can use besides a group's figures: some of its pending messages.

import { allow } from './api.js';
import { mostFailed, STUCK_MS } from './diagnosis.js';
import { idText, partitionOf } from './ids.js';
import { readOne } from './message-pages.js';
import { textOf } from './text.js';

const MAX_CALLS = 8;
const MESSAGES_PER_CALL = 100;
const KEY_BYTES = 200;

/** Returns a function that reads the evidence, and stops asking if the user lacks the right. */
export function evidenceReader({ call }, names) {
  let refused = false;
  let failed = {};

  const list = (more) =>
    call('Broker/ListPending', { ...names, maxMessages: MESSAGES_PER_CALL, ...more });

  /** Trouble shows among the oldest of a partition, so the rest of each is passed over. */
  async function oldest(partitions) {
    const found = [];
    for (let calls = 0, partition = 0; calls < MAX_CALLS && partition < partitions; calls++) {
      const { messages = [], next } = await list({ start: { partition } });
      found.push(...messages);
      partition = next ? Math.max(partition + 1, partitionOf(next)) : partitions;
    }
    return found;
  }

  async function read(group) {
    const pending = group.held ? await oldest(group.positions.length) : [];
    const idle = group.inFlight ? (await list({ minIdleMs: STUCK_MS })).messages : [];
    const id = mostFailed(pending)?.id;
    if (id && failed.id !== idText(id)) {
      const { key } = (await readOne(call, names.topic, id).catch(allow('DATA_DAMAGED'))) ?? {};
      failed = { id: idText(id), key: textOf(key, KEY_BYTES) };
    }
    return { pending: [...pending, ...(idle ?? [])], failedKey: failed.key };
  }

  return async (group) => {
    const evidence = refused ? undefined : await read(group).catch(allow('PERMISSION_DENIED'));
    refused = !evidence;
    return evidence;
  };
}
