// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

const HANDLERS = ['onclick', 'onsubmit', 'oninput', 'onchange', 'onpointermove', 'onpointerleave'];

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of nodes(children)) element.append(child);
  return element;
}

/** Makes an element from a name such as 'td.number'. What is false or absent is left out. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split('.').filter(Boolean);
  const element = build(document.createElement(tag), attributes, children);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Replaces an element's children. */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodes(children));
}

/**
 * Makes an element's children look like these, and keeps the nodes that it can, so that a refresh
 * takes away neither focus nor a selection. Children with a `data-key` are matched by it.
 */
export function patch(parent, ...children) {
  const wanted = [...h('div', null, children).childNodes];
  const keyOf = (node, index) => `${node.nodeName} ${node.dataset?.key ?? index}`;
  const wantedKeys = new Set(wanted.map(keyOf));
  const kept = new Map();
  [...parent.childNodes].forEach((node, index) => {
    const key = keyOf(node, index);
    if (wantedKeys.delete(key)) kept.set(key, node);
    else node.remove();
  });
  wanted.forEach((node, index) => {
    const old = kept.get(keyOf(node, index));
    if (old) copy(node, old);
    const there = parent.childNodes[index] ?? null;
    if (there !== (old ?? node)) parent.insertBefore(old ?? node, there);
  });
}

function copy(from, to) {
  if (to.nodeType === Node.TEXT_NODE) {
    if (to.data !== from.data) to.data = from.data;
    return;
  }
  for (const name of to.getAttributeNames()) {
    if (!from.hasAttribute(name)) to.removeAttribute(name);
  }
  for (const { name, value } of from.attributes) {
    if (to.getAttribute(name) !== value) to.setAttribute(name, value);
  }
  for (const name of HANDLERS) to[name] = from[name];
  patch(to, [...from.childNodes]);
}
