package io.sluice.bench;

import io.sluice.bench.Backlog.Page;
import java.util.List;

/** Reads with XRANGE. */
final class RangeWorkload extends ReadWorkload {
  @Override
  String method() {
    return "Each XRANGE starts where the last one ended.";
  }

  @Override
  List<Exchange> setUp(String key, Backlog backlog, int entries) {
    return List.of();
  }

  @Override
  Exchange read(String key, Backlog backlog, Page page) {
    byte[] head = new RespBuffer().array(page.count()).toBytes();
    String start = Backlog.id(page.firstIndex());
    return Exchange.of(
        List.of(head, backlog.entries(page)), "XRANGE", key, start, "+", "COUNT", page.count());
  }

  @Override
  List<Exchange> audit(String key, int entries) {
    return List.of();
  }
}
