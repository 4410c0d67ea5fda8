// Pausing, resuming and seeking a group.

import { confirmChange } from './dialog.js';
import { fill, h } from './dom.js';
import { plural } from './format.js';
import { name } from './parts.js';
import { idInput, timeInput } from './place-input.js';

const named = (group) => ({ topic: group.topic, group: group.name });

export function pauseOrResume(context, group) {
  const paused = !group.paused;
  const verb = paused ? 'Pause' : 'Resume';
  const effect = paused
    ? 'Its consumers get no more messages until it is resumed, and its lag grows. They can still finish what they have.'
    : `Its consumers get messages again, from where it stopped. It has ${plural(group.lag, 'message')} to deliver.`;
  confirmChange(context, {
    title: [`${verb} `, name(group.name), '?'],
    body: h('p', null, effect),
    verb,
    async change() {
      await context.call('Admin/PauseGroup', { ...named(group), paused });
      return paused ? 'Paused the group.' : 'Resumed the group.';
    },
  });
}

function seekTargets(group, topic) {
  const forgets = `The group forgets the ${plural(group.pending, 'message')} that it has pending.`;
  const [time, id] = [timeInput(), idInput()];
  return [
    {
      label: 'The oldest message',
      effect: `It delivers all that the topic holds, now ${plural(topic.messages, 'message')}, even what was acked. ${forgets}`,
      request: () => ({ start: true }),
    },
    {
      label: 'A time',
      input: time.element,
      effect: `It delivers what was stored from then on, even what was acked, and skips all before. ${forgets}`,
      request: () => ({ timeMs: String(time.read()) }),
    },
    {
      label: 'An ID',
      input: id.element,
      effect:
        'It delivers from that message on, even what was acked, and skips all before. Only the ID’s partition moves, and forgets what it has pending.',
      request: () => ({ id: id.read() }),
    },
    {
      label: 'The end',
      effect: `It skips all that it has not delivered, now ${plural(group.lag, 'message')}. ${forgets}`,
      request: () => ({ end: true }),
    },
  ];
}

export function seek(context, group, topic) {
  const detail = h('div.stack', { 'aria-live': 'polite' });
  let chosen;

  function choice(target) {
    const onchange = () => {
      chosen = target;
      fill(detail, target.input, h('p.effect', null, target.effect));
    };
    const radio = h('input', { type: 'radio', name: 'target', required: true, onchange });
    return h('label', null, radio, target.label);
  }

  confirmChange(context, {
    title: ['Seek ', name(group.name)],
    body: [
      h('fieldset', null, h('legend', null, 'Go on from'), seekTargets(group, topic).map(choice)),
      detail,
      (!group.paused || group.inFlight > 0) &&
        h(
          'p.muted',
          null,
          'A seek stops no handler. For a clean cut, pause the group and wait until nothing is in flight.',
        ),
    ],
    verb: 'Seek',
    danger: true,
    async change() {
      const moved = await context.call('Admin/SeekGroup', { ...named(group), ...chosen.request() });
      return `Moved the group. It has ${plural(moved.lag ?? 0, 'message')} to deliver.`;
    },
  });
}
