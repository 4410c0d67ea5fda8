// A group's dead letters, and redriving them.

import { allow } from './api.js';
import { confirmChange } from './dialog.js';
import { fill, h } from './dom.js';
import { plural } from './format.js';
import { idText, parseId } from './ids.js';
import { KEY_COLUMN, messageBrowser, timeColumn } from './message-browser.js';
import { button, empty, name, problem } from './parts.js';
import { textOf } from './text.js';

const FULL_GROUP_PAUSE_MS = 500;
const MAX_HEADER_BYTES = 1024;

/** The broker's own headers come first, so the message's cannot pass for them. */
function header({ headers = [] }, wanted) {
  const found = headers.find((each) => each.name === btoa(`sluice-${wanted}`));
  return textOf(found?.value, MAX_HEADER_BYTES);
}

/** The ID that it had in its topic. Anyone may publish to a dead-letter topic, so it may have none. */
function originOf(letter) {
  const origin = parseId(`${header(letter, 'origin-partition')}:${header(letter, 'origin-id')}`);
  return origin && idText(origin);
}

async function redrive({ call }, group, range, { progress, stopped }) {
  let { start, end } = range;
  let redriven = 0;
  let skipped = 0;
  do {
    const reply = await call('Admin/Redrive', {
      topic: group.topic,
      group: group.name,
      start,
      end,
    });
    redriven += reply.redriven ?? 0;
    skipped += reply.skipped ?? 0;
    // With the end fixed, a message that fails again is not met again.
    [start, end] = [reply.next, end ?? reply.end];
    const waiting = reply.groupFull ? ' The group is full: waiting for its consumers.' : '';
    progress(`Redrove ${plural(redriven, 'message')} so far.${waiting}`);
    if (reply.groupFull) await new Promise((done) => setTimeout(done, FULL_GROUP_PAUSE_MS));
  } while (start && !stopped());
  const why = 'the group has them pending, has yet to reach them, or did not fail them';
  const left = skipped ? ` Left ${plural(skipped, 'dead letter')}: ${why}.` : '';
  return `${start ? 'Stopped. ' : ''}Redrove ${plural(redriven, 'message')}.${left}`;
}

export function deadLetters(context, firstReading, params) {
  const element = h('div');
  let group = firstReading;
  let browser;

  function ask(title, range) {
    confirmChange(context, {
      title,
      verb: 'Redrive',
      body: [
        h(
          'p',
          null,
          'What is redriven leaves the dead letters, and is delivered to ',
          name(group.name),
          ' again with all its attempts. No other group sees it.',
        ),
        h('p', null, 'Fix the cause first, or it will fail again and come back here.'),
      ],
      change: (dialog) => redrive(context, group, range, dialog).finally(browser.reload),
    });
  }

  const one = (letter) =>
    button('Redrive…', () =>
      ask(`Redrive ${idText(letter.id)}?`, { start: letter.id, end: letter.id }),
    );
  const all = button(
    'Redrive all…',
    () => ask(`Redrive ${plural(group.deadLetters, 'dead letter')}?`, {}),
    {
      class: 'primary',
    },
  );
  const options = {
    topic: group.deadLetterTopic,
    action: all,

    columns: [
      timeColumn('Failed'),
      { label: 'Was', kind: 'mono.optional', cell: originOf },
      KEY_COLUMN,
      {
        label: 'Attempts',
        kind: 'number.optional',
        cell: (each) => name(header(each, 'attempts')),
      },
      { label: 'Error', kind: 'clip.grow.error', cell: (each) => name(header(each, 'error')) },
      { label: '', kind: 'action', cell: one },
    ],
    whenEmpty: () =>
      empty('No dead letters', 'A message that uses up its attempts comes here, with its error.'),
  };

  context
    .call('Admin/DescribeTopic', { topic: options.topic })
    .catch(allow('TOPIC_NOT_FOUND'))
    .then((topic) => {
      const partitions = topic?.partitions.length ?? 1;
      browser = messageBrowser(context, { ...options, partitions }, params);
      fill(element, browser.element);
    })
    .catch((error) => context.signal.aborted || fill(element, problem(error)));

  return {
    element,
    update(latest) {
      if (!group.deadLetters !== !latest.deadLetters) browser?.reload();
      group = latest;
      all.disabled = !group.deadLetters;
    },
  };
}
