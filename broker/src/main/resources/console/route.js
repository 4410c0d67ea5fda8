// The URL's fragment says what is on screen, as in #/group?topic=orders&group=billing&tab=pending.

export function currentRoute() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const { db = '0', ...params } = Object.fromEntries(new URLSearchParams(query));
  return { page: page || 'groups', db, params };
}

/** Returns a link within the current database, unless `db` names another. */
export function link(page, { db = currentRoute().db, ...params } = {}) {
  const given = Object.entries({ ...params, db: db === '0' ? '' : db });
  const query = new URLSearchParams(given.filter(([, value]) => value)).toString();
  return `#/${page}${query && '?'}${query}`;
}

export const topicLink = (topic, more) => link('topic', { topic, ...more });

export const groupLink = (group, more) =>
  link('group', { topic: group.topic, group: group.name, ...more });

/** Notes a view's own state, such as its filter, so that a reload or a shared link restores it. */
export function remember(changes) {
  const { page, params } = currentRoute();
  history.replaceState(null, '', link(page, { ...params, ...changes }));
}
