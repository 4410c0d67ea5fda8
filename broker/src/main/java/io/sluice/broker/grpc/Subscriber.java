package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.BlockedReader;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Interest;
import io.sluice.broker.engine.Wait;
import io.sluice.broker.stream.Group;
import io.sluice.broker.topic.Deliveries;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.sluice.v1.SubscribeResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a subscription. While it has credit and its client is reading, it stands in
 * its group's line; each time it is woken it sends one batch and goes to the back.
 */
final class Subscriber implements BlockedReader {

  private static final int MAX_BACKLOG_BYTES = 4 << 20;

  /** One consumer of one group. Only one subscription at a time may have it. */
  record Seat(Group group, Name consumer) {}

  final Seat seat;
  final int ackDeadlineMs;
  private final Name topic;
  private final Engine engine;
  private final Call call;
  private final MessageEncoder encoder;
  private long creditMessages;
  private long creditBytes;
  private @Nullable Wait wait;
  private boolean yielding;

  Subscriber(Engine engine, Call call, MessageEncoder encoder, Seat seat, int ackDeadlineMs) {
    this.engine = engine;
    this.call = call;
    this.encoder = encoder;
    this.seat = seat;
    this.topic = seat.group().stream().key();
    this.ackDeadlineMs = ackDeadlineMs;
  }

  void grant(int unsignedMessages, int unsignedBytes) {
    creditMessages = add(creditMessages, unsignedMessages);
    creditBytes = add(creditBytes, unsignedBytes);
    getInLine();
  }

  void dropCredit() {
    creditMessages = 0;
    creditBytes = 0;
    if (wait != null) {
      wait.cancel();
      wait = null;
    }
  }

  private static long add(long credit, int unsigned) {
    return Math.min(credit + Integer.toUnsignedLong(unsigned), Long.MAX_VALUE / 2);
  }

  boolean isBackedUp() {
    return call.backlogBytes() > MAX_BACKLOG_BYTES;
  }

  boolean shouldGetInLine() {
    return wait == null && !yielding && hasCredit() && !isBackedUp() && !call.isWaitingForDisk();
  }

  private boolean hasCredit() {
    return creditMessages > 0 && creditBytes > 0;
  }

  void getInLine() {
    if (shouldGetInLine()) {
      wait = engine.blockedReaders().block(this, List.of(new Interest.NewOrDue(seat.group())));
    }
  }

  /** Stops sending, and gives back what the consumer holds. */
  void leave() {
    dropCredit();
    if (!seat.group().isDiscarded()) {
      Deliveries.dismiss(seat.group(), seat.consumer());
    }
  }

  void requireGroup() {
    call.topics().requireStillThere(topic, seat.group());
  }

  @Override
  public void wake() {
    wait = null;
    call.run(() -> call.attempt(this::sendBatch));
  }

  private void sendBatch() {
    requireGroup();
    // Either may have changed while it waited for the disk.
    if (!hasCredit() || engine.outboxes().isFull()) {
      getInLine();
      return;
    }
    encoder.begin(
        (int) Math.min(creditMessages, Limits.MAX_BATCH_MESSAGES),
        (int) Math.min(creditBytes, Http2.BATCH_BYTES));
    Deliveries.fetch(
        seat.group(), seat.consumer(), ackDeadlineMs, engine.nowMs(), engine.budget(), encoder);
    if (encoder.count() > 0) {
      creditMessages -= encoder.count();
      creditBytes -= encoder.bytes();
      call.send(
          encoder.finish(SubscribeResponse.newBuilder().setChargedBytes(encoder.bytes()).build()));
    }
    if (encoder.declined() == null) {
      getInLine();
    } else {
      yieldToOthers();
    }
  }

  /** Otherwise one that is catching up would hold the loop until all its credit was used. */
  private void yieldToOthers() {
    yielding = true;
    engine
        .loop()
        .afterNextPoll(
            () -> {
              yielding = false;
              call.run(this::getInLine);
            });
  }
}
