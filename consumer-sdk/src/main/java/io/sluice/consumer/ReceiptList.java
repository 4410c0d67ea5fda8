package io.sluice.consumer;

import io.sluice.client.MessageId;
import io.sluice.client.internal.Ids;
import io.sluice.v1.Receipt;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names deliveries for the broker, in order, with one receipt for each run of consecutive IDs. */
final class ReceiptList {
  private final List<Receipt> receipts = new ArrayList<>();
  private @Nullable Message runStart;
  private int runLength;
  private int messages;

  void add(Message message) {
    if (runStart == null || !continuesRun(runStart, message)) {
      endRun();
      runStart = message;
    }
    runLength++;
    messages++;
  }

  private boolean continuesRun(Message start, Message message) {
    MessageId first = start.id();
    MessageId id = message.id();
    return id.seq() == first.seq() + runLength
        && id.seq() != 0
        && id.ms() == first.ms()
        && id.partition() == first.partition()
        && message.attempt() == start.attempt();
  }

  private void endRun() {
    if (runStart != null) {
      receipts.add(
          Receipt.newBuilder()
              .setId(Ids.toWire(runStart.id()))
              .setAttempt(runStart.attempt())
              .setCount(runLength)
              .build());
      runStart = null;
      runLength = 0;
    }
  }

  int messages() {
    return messages;
  }

  List<Receipt> receipts() {
    endRun();
    return receipts;
  }
}
