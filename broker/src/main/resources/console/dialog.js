// Asks before each change, and reports what came of it.

import { ApiError } from './api.js';
import { fill, h } from './dom.js';
import { button, form, problem } from './parts.js';

const TOAST_MS = 8000;
let toastTimer;

function toast(text) {
  const holder = document.getElementById('toast');
  fill(holder, h('p', null, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(holder), TOAST_MS);
}

/**
 * Shows what a change will do, and makes it once that is confirmed.
 *
 * @param change takes `{ progress(text), stopped() }`, and returns a sentence on what it did
 */
export function confirmChange(context, { title, body, verb, danger, change }) {
  const status = h('div.status', { role: 'status' });
  const confirm = h(`button.${danger ? 'danger' : 'primary'}`, { type: 'submit' }, verb);
  const cancel = button('Cancel', () => dialog.close(), { autofocus: true });
  const dialog = h(
    'dialog',
    { 'aria-labelledby': 'dialog-title' },
    form(
      'stack',
      submit,
      h('h2', { id: 'dialog-title' }, title),
      body,
      status,
      h('div.actions', null, cancel, confirm),
    ),
  );

  async function submit() {
    confirm.disabled = true;
    fill(status);
    try {
      const progress = (text) => {
        cancel.textContent = 'Stop';
        fill(status, text);
      };
      toast(await change({ progress, stopped: () => !dialog.open }));
      dialog.close();
    } catch (error) {
      if (context.signal.aborted) return;
      const unknown = new ApiError('AWAY', 'It may or may not have made the change.');
      const shown = error.reason === 'AWAY' ? unknown : error;
      if (!dialog.open) toast(`${verb} failed: ${shown.message}`);
      status.append(problem(shown));
      cancel.textContent = 'Close';
      confirm.disabled = false;
    }
    context.refresh();
  }

  const close = () => dialog.close();
  context.signal.addEventListener('abort', close);
  dialog.addEventListener('close', () => {
    context.signal.removeEventListener('abort', close);
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
}
