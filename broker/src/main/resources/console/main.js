// Opens the page that the URL names, and keeps the top bar: sections, database, user and connection.

import { caller, connection, forgetLogin, savedLogin } from './api.js';
import { fill, h } from './dom.js';
import { groupPage } from './group-page.js';
import { groupsPage } from './groups-page.js';
import { breakHistory, forgetHistory } from './history.js';
import { loginPage } from './login-page.js';
import { button, empty, name, select } from './parts.js';
import { currentRoute, link } from './route.js';
import { visible } from './text.js';
import { topicPage } from './topic-page.js';
import { topicsPage } from './topics-page.js';

const DATABASES = 16;
const SECTIONS = { groups: 'Groups', topics: 'Topics' };
const PAGES = new Map([
  ['groups', groupsPage],
  ['group', groupPage],
  ['topics', topicsPage],
  ['topic', topicPage],
]);

const [main, bar, away] = ['main', '#bar', '#away'].map((each) => document.querySelector(each));

/** The page on show, what it is about, and the means to end it. */
let current;
let user;
let loggedOut = false;

const unknownPage = () => ({
  title: 'No such page',
  content: empty('No such page', h('a', { href: link('groups') }, 'Go to the groups.')),
});

function show(subject, open) {
  current?.life.abort();
  const life = new AbortController();
  const page = open(life.signal);
  current = { subject, life, page };
  document.title = `${visible(page.title)} · Sluice`;
  fill(main, page.content);
  drawBar();
  scrollTo(0, 0);
  (page.focus ?? main).focus({ preventScroll: true });
}

function drawBar() {
  if (loggedOut) return fill(bar);
  const { section = 'groups' } = current.page;
  const sections = Object.entries(SECTIONS).map(([page, label]) =>
    h('a', { href: link(page), 'aria-current': page === section && 'page' }, label),
  );
  const databases = select(
    {
      'aria-label': 'Database',
      onchange: () => (location.hash = link(section, { db: databases.value })),
    },
    Array.from({ length: DATABASES }, (_, db) => [String(db), `Database ${db}`]),
    currentRoute().db,
  );
  fill(
    bar,
    h('nav', { 'aria-label': 'Main' }, sections),
    databases,
    user?.name && h('span.user', null, name(user.name)),
    savedLogin() && button('Log out', logOut),
  );
}

function navigate() {
  if (loggedOut) return;
  const { page, db, params } = currentRoute();
  const subject = JSON.stringify([page, db, params.topic, params.group]);
  if (subject === current?.subject && current.page.navigate) {
    current.page.navigate(params);
    return;
  }
  const open = PAGES.get(page) ?? unknownPage;
  show(subject, (signal) => open({ db, signal, call: caller(db, signal) }, params));
}

/** Asking first keeps a page from sending a volley of calls that would all be refused. */
async function start() {
  loggedOut = false;
  user = await caller('0', new AbortController().signal)('Users/WhoAmI').catch(() => undefined);
  navigate();
}

function logOut() {
  loggedOut = true;
  away.hidden = true;
  forgetLogin();
  forgetHistory();
  show(undefined, () => loginPage(start));
}

connection.addEventListener('unauthenticated', logOut);
connection.addEventListener('reached', () => (away.hidden = true));
connection.addEventListener('away', () => {
  away.hidden = false;
  breakHistory();
});
document.addEventListener('visibilitychange', breakHistory);
addEventListener('hashchange', navigate);
start();
