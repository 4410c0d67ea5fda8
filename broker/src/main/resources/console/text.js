// Shows what users wrote: names, errors, and the bytes of keys, headers and values.

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
const MAX_JSON_INDENT = 32;

/** Takes base64, and decodes no more of it than is asked for. */
export function bytesOf(base64 = '', maxBytes = Infinity) {
  const binary = atob(base64.slice(0, Math.ceil(maxBytes / 3) * 4)).slice(0, maxBytes);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export const lengthOf = (base64 = '') =>
  Math.floor((base64.length * 3) / 4) - (base64.slice(-2).split('=').length - 1);

export function textOf(base64, maxBytes = Infinity) {
  return utf8.decode(bytesOf(base64, maxBytes)) + (lengthOf(base64) > maxBytes ? '…' : '');
}

function escape(character) {
  const code = character.codePointAt(0);
  return code < 0x20
    ? String.fromCharCode(0x2400 + code)
    : `\\u${code.toString(16).padStart(4, '0')}`;
}

/** Spells out the characters that are invisible or would reorder their neighbours. */
export const visibleLines = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]/gu, escape);

export const visible = (text) => visibleLines(text).replace(/[\n\t]/g, escape);

export function isJson(text) {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

/**
 * Lays valid JSON out as [kind, text] pieces. It works on the tokens, because parsing would round
 * large numbers, and reorder or drop members.
 */
export function jsonPieces(text) {
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:]+/g);
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, MAX_JSON_INDENT))}`;
  return tokens.map((token, index) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') {
      depth--;
      return ['', newLine() + token];
    }
    if (token === '{' || token === '[' || token === ',') return ['', token + newLine()];
    if (token === ':') return ['', ': '];
    if (tokens[index + 1] === ':') return ['member', token];
    return [token.startsWith('"') ? 'string' : 'literal', token];
  });
}

export function hexDump(bytes) {
  const lines = [];
  for (let offset = 0; offset < bytes.length; offset += 16) {
    const row = [...bytes.subarray(offset, offset + 16)];
    const hex = row.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
    const ascii = String.fromCharCode(...row).replace(/[^ -~]/g, '.');
    lines.push(`${offset.toString(16).padStart(6, '0')}  ${hex.padEnd(47)}  ${ascii}`);
  }
  return lines.join('\n');
}
