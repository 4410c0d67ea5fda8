// Inputs for a place in a topic. Each has a `read()`, which is good once the form is valid.

import { h } from './dom.js';
import { dateTime } from './format.js';
import { ID_EXAMPLE, parseId } from './ids.js';

export function idInput() {
  const read = () => parseId(element.value);
  const element = h('input.id', {
    required: true,
    placeholder: '1700000000000-0',
    spellcheck: 'false',
    'aria-label': 'Message ID',
    oninput: () => element.setCustomValidity(read() ? '' : `Give an ID such as ${ID_EXAMPLE}.`),
  });
  return { element, read };
}

/** Reads Unix milliseconds. */
export function timeInput() {
  const element = h('input', {
    type: 'datetime-local',
    step: 1,
    value: dateTime(Date.now()).replace(' ', 'T'),
    min: '1970-01-02T00:00:00',
    max: '9999-12-31T00:00:00',
    required: true,
    'aria-label': 'Time, in your time zone',
  });
  return { element, read: () => new Date(element.value).getTime() };
}
