package io.sluice.bench;

import io.sluice.bench.Backlog.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Moves pending entries back and forth between two consumers with XAUTOCLAIM. */
final class ClaimWorkload extends ReadWorkload {
  private static final String GROUP = "g";
  private static final int MIN_IDLE_MS = 0;
  private static final byte[] NO_DELETED_IDS = new RespBuffer().array(0).toBytes();

  @Override
  String method() {
    return "All are pending, and each pass of XAUTOCLAIM moves them to the other of two consumers.";
  }

  @Override
  List<Exchange> setUp(String key, Backlog backlog, int entries) {
    List<Exchange> exchanges = new ArrayList<>(List.of(Exchanges.createGroup(key, GROUP)));
    for (Page page : Backlog.pages(Backlog.ENTRIES)) {
      exchanges.add(backlog.deliver(key, GROUP, claimant(-1), page));
    }
    return exchanges;
  }

  @Override
  Exchange read(String key, Backlog backlog, Page page) {
    String cursor = page.endIndex() == Backlog.ENTRIES ? "0-0" : Backlog.id(page.endIndex());
    byte[] head = new RespBuffer().array(3).bulks(cursor).array(page.count()).toBytes();
    return Exchange.of(
        List.of(head, backlog.entries(page), NO_DELETED_IDS),
        "XAUTOCLAIM",
        key,
        GROUP,
        claimant(page.pass()),
        MIN_IDLE_MS,
        Backlog.id(page.firstIndex()),
        "COUNT",
        page.count());
  }

  @Override
  List<Exchange> audit(String key, int entries) {
    int pass = entries / Backlog.ENTRIES;
    int moved = entries % Backlog.ENTRIES;
    Map<String, Integer> owners =
        Map.of(claimant(pass), moved, claimant(pass - 1), Backlog.ENTRIES - moved);
    return List.of(Exchanges.pending(key, GROUP, owners));
  }

  private static String claimant(int pass) {
    return "c" + Math.floorMod(pass, 2);
  }
}
