// Turns payments into ledger entries, exactly once and in each account's order.
// Usage: node ledger.mjs [HOST:PORT]

import { deepStrictEqual } from 'node:assert';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import protoLoader from '@grpc/proto-loader';

const { Broker, Admin } = grpc.loadPackageDefinition(
  protoLoader.loadSync(['sluice/v1/broker.proto', 'sluice/v1/admin.proto'], {
    includeDirs: [fileURLToPath(new URL('../../proto/src/main/protobuf', import.meta.url))],
    longs: String, // A number would round a large ID.
    enums: String,
    defaults: true,
  }),
).sluice.v1;

const address = process.argv[2] ?? 'localhost:7400';
const broker = new Broker(address, grpc.credentials.createInsecure());
const admin = new Admin(address, grpc.credentials.createInsecure());

// Each run has topics of its own.
const run = randomBytes(4).toString('hex');
const [PAYMENTS, LEDGER, GROUP] = [`payments-${run}`, `ledger-${run}`, 'booking'];

const producerId = randomBytes(16);
let sequence = 0;

function callOnce(client, method, request) {
  return promisify(client[method]).call(client, request, { deadline: Date.now() + 10_000 });
}

/** Repeats a request whose outcome is unknown. The request must be safe to repeat. */
async function call(client, method, request) {
  for (const pauseMs of [100, 500, 2000, 5000]) {
    try {
      return await callOnce(client, method, request);
    } catch (error) {
      if (![grpc.status.UNAVAILABLE, grpc.status.DEADLINE_EXCEEDED].includes(error.code)) throw error;
      await sleep(pauseMs);
    }
  }
  return callOnce(client, method, request);
}

/** Returns a request that is stored once, however often it is sent. */
function batch(topic, pairs) {
  const messages = pairs.map(([key, value]) => ({ key: Buffer.from(key), value: Buffer.from(value) }));
  return { topic, messages, producerId, sequence: ++sequence };
}

/** Stands for your work, which may fail for now or for good. */
function book(message) {
  const cents = BigInt(`${message.value}`);
  if (`${message.key}` === 'bob' && cents === 20n && message.failures === 0) {
    throw new Error('the bank did not answer');
  }
  return `booked ${cents}`;
}

/** Handles one message, and tells whether the next of its key may follow. */
async function settle(message) {
  const receipts = [{ id: message.id, attempt: message.attempt }];
  const delivery = { topic: PAYMENTS, group: GROUP, receipts };
  if (`${message.value}` === '0') {
    // There is nothing to book, so a plain ack will do.
    return (await call(broker, 'ack', delivery)).outcomes[0] === 'OUTCOME_OK';
  }
  let entry;
  try {
    entry = book(message);
  } catch (error) {
    const kind = error instanceof SyntaxError ? 'NACK_KIND_DEAD_LETTER' : 'NACK_KIND_FAIL';
    await call(broker, 'nack', { ...delivery, kind, error: error.message });
    return false;
  }
  try {
    // The ack and the entry take effect together, or neither does.
    await call(broker, 'commit', { acks: [delivery], publishes: [batch(LEDGER, [[message.key, entry]])] });
    return true;
  } catch (error) {
    if (error.code !== grpc.status.ABORTED) throw error;
    return false; // The delivery was over, so the message is no longer ours.
  }
}

/** Works until the group has nothing left. A service would go on for ever. */
async function consume() {
  const group = { topic: PAYMENTS, group: GROUP };
  for (;;) {
    const { lag, pending } = await call(admin, 'describeGroup', group);
    if (lag === '0' && pending === '0') return;
    const { messages } = await call(broker, 'fetch', { ...group, consumer: 'node', waitMs: 1000 });
    // After a nack the broker takes back the key's later messages, and delivers them again.
    const takenBack = new Set();
    for (const message of messages) {
      const key = message.key.toString('hex');
      if (!takenBack.has(key) && !(await settle(message))) takenBack.add(key);
    }
  }
}

function check(what, actual, expected) {
  deepStrictEqual({ [what]: actual }, { [what]: expected });
  console.log(`${what}: ${JSON.stringify(actual)}`);
}

await callOnce(admin, 'createTopic', { topic: PAYMENTS, partitions: 2 });
const { deadLetterTopic } = await callOnce(admin, 'createGroup', {
  topic: PAYMENTS,
  group: GROUP,
  policy: { maxAttempts: 3, backoffMs: 100 },
});

const payments = batch(PAYMENTS, [
  ['ann', '10'], ['bob', '20'], ['ann', 'ten'], ['bob', '0'], ['bob', '5'], ['ann', '7'],
]);
await call(broker, 'publish', payments);
check('a second send is a duplicate', (await call(broker, 'publish', payments)).duplicate, true);

await consume();

const ledger = (await call(broker, 'read', { topic: LEDGER })).messages;
const entriesOf = (account) => ledger.filter((m) => `${m.key}` === account).map((m) => `${m.value}`);
check('ann', entriesOf('ann'), ['booked 10', 'booked 7']);
check('bob', entriesOf('bob'), ['booked 20', 'booked 5']);
const dead = (await call(broker, 'read', { topic: deadLetterTopic })).messages;
check('dead letters', dead.map((m) => [`${m.key}`, `${m.value}`]), [['ann', 'ten']]);
const reason = dead[0].headers.find((header) => `${header.name}` === 'sluice-error').value;
check('its error names the value', reason.includes('ten'), true);

for (const topic of [PAYMENTS, LEDGER, deadLetterTopic]) {
  await callOnce(admin, 'deleteTopic', { topic });
}
broker.close();
admin.close();
