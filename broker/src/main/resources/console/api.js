// Calls the broker's HTTP API, and keeps the login for as long as the tab is open.

const TIMEOUT_MS = 20_000;
const LOGIN_KEY = 'sluice.login';

/** Reports 'reached', 'away' and 'unauthenticated'. */
export const connection = new EventTarget();

/** A call that failed. With the reason AWAY there was no answer, so its outcome is unknown. */
export class ApiError extends Error {
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

export const savedLogin = () => sessionStorage.getItem(LOGIN_KEY);

export const forgetLogin = () => sessionStorage.removeItem(LOGIN_KEY);

/** Keeps the login only if the broker accepts it. */
export async function logIn(user, password) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  const login = `Basic ${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`;
  await post('Users/WhoAmI', {}, { authorization: login });
  sessionStorage.setItem(LOGIN_KEY, login);
}

/**
 * Returns `call(method, request)`, tied to one database and to the life of one view. So work that
 * is under way can neither move to another database nor draw over the next page.
 */
export function caller(database, signal) {
  return async (method, request = {}) => {
    signal.throwIfAborted();
    const body = withRealNames(request);
    const login = savedLogin();
    const headers = {
      'sluice-db': encodeURIComponent(database),
      ...(login && { authorization: login }),
    };
    try {
      const reply = await post(method, body, headers, signal);
      connection.dispatchEvent(new Event('reached'));
      return reply;
    } catch (error) {
      signal.throwIfAborted();
      const event = { AWAY: 'away', UNAUTHENTICATED: 'unauthenticated' }[error.reason];
      connection.dispatchEvent(new Event(event ?? 'reached'));
      throw error;
    }
  };
}

/** Replies escape a name that holds '\x' or is not UTF-8, and requests take the name itself. */
function withRealNames(request) {
  const real = { ...request };
  for (const field of ['topic', 'group', 'consumer']) {
    if (!real[field]?.includes('\\x')) continue;
    try {
      real[field] = decodeURIComponent(real[field].replaceAll('%', '%25').replaceAll('\\x', '%'));
    } catch {
      throw new ApiError(
        'NOT_UTF8',
        `The ${field}’s name is not UTF-8, so only a Redis client can use it.`,
      );
    }
  }
  return real;
}

async function post(method, request, headers, signal) {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetch(`api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(request),
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    const reply = await response.json();
    if (response.ok) return reply;
    throw new ApiError(reply.reason, reply.message);
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError('AWAY', 'The broker did not answer.');
  }
}

/** For `catch`: gives undefined for a refusal with one of these reasons, and throws all else. */
export const allow =
  (...reasons) =>
  (error) => {
    if (!reasons.includes(error.reason)) throw error;
  };
