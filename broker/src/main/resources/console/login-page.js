import { logIn } from './api.js';
import { fill, h } from './dom.js';
import { form, problem } from './parts.js';

export function loginPage(onLoggedIn) {
  const input = (attributes) => h('input', { required: true, ...attributes });
  const user = input({ name: 'user', autocomplete: 'username', autocapitalize: 'none' });
  const password = input({ name: 'password', type: 'password', autocomplete: 'current-password' });
  const submit = h('button.primary', { type: 'submit' }, 'Log in');
  const status = h('div.status');

  async function send() {
    submit.disabled = true;
    fill(status);
    try {
      await logIn(user.value, password.value);
      onLoggedIn();
    } catch (error) {
      fill(status, problem(error));
      submit.disabled = false;
      password.select();
    }
  }

  const content = form(
    'card.stack.login',
    send,
    h('h1', null, 'Log in to Sluice'),
    !isSecureContext &&
      h('p.effect', null, 'This connection has no TLS, so the network can read your password.'),
    h('label', null, 'User', user),
    h('label', null, 'Password', password),
    status,
    submit,
    h('p.muted', null, 'Your login is kept until you close this tab.'),
  );
  return { title: 'Log in', content, focus: user };
}
