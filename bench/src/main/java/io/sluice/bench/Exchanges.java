package io.sluice.bench;

import java.util.Map;
import java.util.TreeMap;

/** The commands that set a round up, audit it and remove it, with their replies in RESP2. */
final class Exchanges {
  private Exchanges() {}

  static Exchange ping() {
    return Exchange.of(new RespBuffer().line("+PONG"), "PING");
  }

  static Exchange createGroup(String key, String group) {
    return Exchange.of(
        new RespBuffer().line("+OK"), "XGROUP", "CREATE", key, group, "0", "MKSTREAM");
  }

  static Exchange length(String key, int entries) {
    return Exchange.of(new RespBuffer().integer(entries), "XLEN", key);
  }

  static Exchange nothingPending(String key, String group) {
    RespBuffer reply = new RespBuffer().array(4).integer(0).line("$-1").line("$-1").array(-1);
    return Exchange.of(reply, "XPENDING", key, group);
  }

  /** The first entries of a {@link Backlog} are pending, shared out like this among consumers. */
  static Exchange pending(String key, String group, Map<String, Integer> entriesByConsumer) {
    Map<String, Integer> owners = new TreeMap<>(entriesByConsumer);
    owners.values().removeIf(entries -> entries == 0);
    int total = owners.values().stream().mapToInt(Integer::intValue).sum();
    RespBuffer reply =
        new RespBuffer()
            .array(4)
            .integer(total)
            .bulks(Backlog.id(0), Backlog.id(total - 1))
            .array(owners.size());
    owners.forEach((consumer, entries) -> reply.array(2).bulks(consumer, entries));
    return Exchange.of(reply, "XPENDING", key, group);
  }

  static Exchange delete(String key) {
    return Exchange.of(new RespBuffer().integer(1), "DEL", key);
  }
}
