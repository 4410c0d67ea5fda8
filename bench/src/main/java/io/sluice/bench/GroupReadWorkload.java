package io.sluice.bench;

import io.sluice.bench.Backlog.Page;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads with XREADGROUP, which makes each entry pending. */
final class GroupReadWorkload extends ReadWorkload {
  private static final String CONSUMER = "c";

  @Override
  String method() {
    return "Each pass is XREADGROUP > in a new group, and leaves every entry pending.";
  }

  @Override
  List<Exchange> setUp(String key, Backlog backlog, int entries) {
    return passes(entries).mapToObj(pass -> Exchanges.createGroup(key, group(pass))).toList();
  }

  @Override
  Exchange read(String key, Backlog backlog, Page page) {
    return backlog.deliver(key, group(page.pass()), CONSUMER, page);
  }

  @Override
  List<Exchange> audit(String key, int entries) {
    return passes(entries)
        .mapToObj(
            pass -> {
              int delivered = Math.min(Backlog.ENTRIES, entries - pass * Backlog.ENTRIES);
              return Exchanges.pending(key, group(pass), Map.of(CONSUMER, delivered));
            })
        .toList();
  }

  private static IntStream passes(int entries) {
    return IntStream.range(0, (entries + Backlog.ENTRIES - 1) / Backlog.ENTRIES);
  }

  private static String group(int pass) {
    return "g" + pass;
  }
}
