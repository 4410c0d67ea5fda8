package io.sluice.bench;

import java.util.ArrayList;
import java.util.List;

/**
 * Connections that each publish to one stream, read from it in one group, and ack.
 *
 * <p>A read follows as many XADDs as it asks for, so it always comes back full, though mostly not
 * with the same messages. No read blocks or is wasted, and no backlog builds up.
 */
final class CycleWorkload implements RespWorkload {
  private static final int CONNECTIONS = 50;
  private static final int BATCH_MESSAGES = 1000;
  private static final String GROUP = "g";

  @Override
  public String description() {
    return ("%1$d connections share a stream and a group. Each sends an XACK for its last read,"
            + " %2$d XADDs and an XREADGROUP COUNT %2$d, and waits for the replies."
            + " The clock stops when the server confirms the last ack.")
        .formatted(CONNECTIONS, BATCH_MESSAGES);
  }

  @Override
  public Plan plan(String topic, int messages, PayloadPool payloads) {
    EntryFormat format = new EntryFormat(payloads);
    Outbox outbox = new Outbox(topic, messages, format);
    Arrivals arrivals = new Arrivals(payloads, messages);
    List<Conversation> workers = new ArrayList<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      GroupRead fullRead = new GroupRead(topic, GROUP, "c" + i, BATCH_MESSAGES);
      workers.add(new CycleWorker(fullRead, outbox, format, arrivals));
    }
    return new Plan(
        List.of(topic),
        List.of(Exchanges.createGroup(topic, GROUP)),
        workers,
        List.of(Exchanges.length(topic, messages), Exchanges.nothingPending(topic, GROUP)));
  }
}
