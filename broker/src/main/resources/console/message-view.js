// One message in full: its key, its headers, and its value as JSON, text or hex.

import { fill, h, patch } from './dom.js';
import { count, dateTime, size } from './format.js';
import { idText, timeOf } from './ids.js';
import { button, facts, muted } from './parts.js';
import {
  bytesOf,
  hexDump,
  isJson,
  jsonPieces,
  lengthOf,
  textOf,
  visible,
  visibleLines,
} from './text.js';

const MAX_VALUE_BYTES = 64 * 1024;
const MAX_FIELD_BYTES = 2048;
const MAX_HEADERS = 200;

const FORMATS = {
  JSON: (value) =>
    jsonPieces(textOf(value)).map(([kind, text]) =>
      kind ? h(`span.${kind}`, null, visibleLines(text)) : visibleLines(text),
    ),
  Text: (value) => visibleLines(textOf(value, MAX_VALUE_BYTES)),
  Hex: (value) => hexDump(bytesOf(value, MAX_VALUE_BYTES)),
};

const field = (base64) =>
  base64 ? h('bdi', null, visible(textOf(base64, MAX_FIELD_BYTES))) : muted('(empty)');

function download({ id, value }) {
  const href = URL.createObjectURL(
    new Blob([bytesOf(value)], { type: 'application/octet-stream' }),
  );
  h('a', { href, download: `${idText(id).replace(':', '_')}.bin` }).click();
  URL.revokeObjectURL(href);
}

function valueView(message) {
  const { value } = message;
  if (value === undefined) return h('p.muted', null, 'This entry has no field named “value”.');
  const whole = lengthOf(value) <= MAX_VALUE_BYTES;
  const formats = whole && isJson(textOf(value)) ? ['JSON', 'Text', 'Hex'] : ['Text', 'Hex'];
  const choices = h('div.segments', { role: 'group', 'aria-label': 'Show the value as' });
  const content = h('pre', { tabindex: 0 });

  function show(chosen) {
    const choice = (format) =>
      button(format, () => show(format), { 'aria-pressed': String(format === chosen) });
    patch(choices, formats.map(choice));
    content.className = chosen.toLowerCase();
    fill(content, h('code', null, FORMATS[chosen](value)));
  }

  show(formats[0]);
  const extent = `${whole ? '' : `The first ${size(MAX_VALUE_BYTES)} of `}${size(lengthOf(value))}`;
  const save = button('Download', () => download(message));
  return h('div.value', null, h('div.toolbar', null, choices, muted(extent), save), content);
}

export function messageView(message) {
  const { id, key, headers = [] } = message;
  const shown = headers.slice(0, MAX_HEADERS);
  return h(
    'div.message',
    null,
    h(
      'div',
      null,
      facts('fields', [
        ['ID', idText(id)],
        ['Stored', dateTime(timeOf(id))],
        ['Key', key === undefined ? muted('none') : field(key)],
      ]),
      shown.length > 0 && [
        h('h3', null, 'Headers'),
        facts(
          'fields',
          shown.map(({ name, value }) => [field(name), field(value)]),
        ),
      ],
      shown.length < headers.length && muted(`and ${count(headers.length - shown.length)} more`),
    ),
    valueView(message),
  );
}
