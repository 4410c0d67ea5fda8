package io.sluice.broker.grpc;

import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.engine.BlockedReader;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Interest;
import io.sluice.broker.engine.Wait;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.sluice.v1.SubscribeResponse;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a subscription. While it has credit and its client is reading, it stands in
 * its group's line; each time it is woken it sends one batch and goes to the back.
 */
final class Subscriber implements BlockedReader {

  private static final int MAX_BACKLOG_BYTES = 4 << 20;

  final TopicGroup group;

  private final Engine engine;
  private final Call call;
  private final MessageEncoder encoder;
  private Ask ask;

  /** The terms that the client was last told. */
  private @Nullable Policy told;

  private long creditMessages;
  private long creditBytes;
  private @Nullable Wait wait;
  private boolean yielding;

  Subscriber(Engine engine, Call call, MessageEncoder encoder, TopicGroup group, Ask ask) {
    this.engine = engine;
    this.call = call;
    this.encoder = encoder;
    this.group = group;
    this.ask = ask;
  }

  Ask ask() {
    return ask;
  }

  void setMaxPerKey(int unsigned) {
    ask =
        new Ask(
            ask.consumer(), ask.ackDeadlineMs(), unsigned < 0 ? Integer.MAX_VALUE : unsigned, true);
  }

  /** Begins a response, which carries the group's policy if that is news. */
  SubscribeResponse.Builder newResponse() {
    SubscribeResponse.Builder response = SubscribeResponse.newBuilder();
    Policy policy = group.first().policy();
    if (!policy.equals(told)) {
      told = policy;
      response.setPolicy(Policies.toWire(policy));
    }
    return response;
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
      wait = engine.blockedReaders().block(this, Interest.inAll(group, ask.consumer()));
    }
  }

  /** Refuses if the group is gone, and takes its name where that is missing or has been deleted. */
  void requireGroup() {
    boolean changed = group.refresh();
    for (Group part : group.parts()) {
      if (part.consumer(ask.consumer()) == null) {
        Consumers.subscribe(part, ask.consumer(), engine.nowMs());
      }
    }
    if (changed && wait != null) {
      wait.cancel();
      wait = null;
      getInLine();
    }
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
    group.fetch(ask, engine.nowMs(), encoder);
    if (encoder.count() > 0) {
      creditMessages -= encoder.count();
      creditBytes -= encoder.bytes();
      call.send(encoder.finish(newResponse().setChargedBytes(encoder.bytes()).build()));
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
