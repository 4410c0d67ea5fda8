package io.sluice.bench;

import io.sluice.bench.Backlog.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Connections that each page through a stream of their own, pass after pass.
 *
 * <p>The streams are the same size however fast the server is. There are several connections so
 * that the server has work while the client checks a reply.
 */
abstract class ReadWorkload implements RespWorkload {
  private static final int CONNECTIONS = 4;

  /** Says how a pass is made, for the description. */
  abstract String method();

  /** What a filled stream needs before this many entries can be read from it. */
  abstract List<Exchange> setUp(String key, Backlog backlog, int entries);

  abstract Exchange read(String key, Backlog backlog, Page page);

  /** What the server must answer once this many entries have been read. */
  abstract List<Exchange> audit(String key, int entries);

  @Override
  public final String description() {
    return String.format(
        Locale.ROOT,
        "%d connections each pass again and again over a stream of their own with %,d entries,"
            + " one request for %,d at a time. %s",
        CONNECTIONS,
        Backlog.ENTRIES,
        Backlog.PAGE_ENTRIES,
        method());
  }

  @Override
  public final Plan plan(String topic, int messages, PayloadPool payloads) {
    Backlog backlog = new Backlog(payloads);
    List<String> keys = new ArrayList<>();
    List<Exchange> setUp = new ArrayList<>();
    List<Conversation> timed = new ArrayList<>();
    List<Exchange> audit = new ArrayList<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      String key = topic + "-" + i;
      int entries = (messages + i) / CONNECTIONS; // These shares add up to all the messages.
      keys.add(key);
      setUp.addAll(backlog.fill(key));
      setUp.addAll(setUp(key, backlog, entries));
      timed.add(
          new Script(
              Backlog.pages(entries).stream().map(page -> read(key, backlog, page)).toList()));
      audit.add(Exchanges.length(key, Backlog.ENTRIES));
      audit.addAll(audit(key, entries));
    }
    return new Plan(keys, setUp, timed, audit);
  }
}
