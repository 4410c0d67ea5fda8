package io.sluice.producer;

import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.PublishReply;
import io.sluice.client.internal.ReconnectingStream;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Payloads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sends batches down one {@code PublishStream}. When that is lost it sends the unanswered ones
 * again, in order, and the broker drops those that it already has. Confined to the channel's
 * thread.
 */
final class Sender implements ReconnectingStream.Listener {
  /** A message shares the deadline of its batch, which takes messages only until the next check. */
  private static final int CHECKS_PER_DEADLINE = 16;

  final Accumulator accumulator;

  private final Channel channel;
  private final Outcomes outcomes;
  private final ReconnectingStream stream;
  private final ArrayDeque<Batch> inFlight = new ArrayDeque<>();
  private @Nullable SluiceException lastFailure;
  private Channel.@Nullable Timer deadlineCheck;

  Sender(Channel channel, long maxBufferBytes, Outcomes outcomes) {
    this.outcomes = outcomes;
    this.channel = channel;
    this.stream = new ReconnectingStream(channel, Rpc.PUBLISH_STREAM, this);
    this.accumulator =
        new Accumulator(maxBufferBytes, channel.deadlineMs(), () -> channel.execute(this::send));
    channel.onShutDown(this::shutDown);
  }

  private void send() {
    stream.start();
    if (stream.isOpen()) {
      for (Batch batch : accumulator.takeReady()) {
        inFlight.addLast(batch);
        stream.write(batch.request());
      }
    }
    watchDeadlines();
  }

  @Override
  public void onOpen() {
    send();
  }

  @Override
  public void onReply(ByteBuffer reply) throws IOException {
    PublishReply response = new PublishReply(Payloads.reader(reply));
    SluiceException refusal = response.refusal();
    Batch batch = inFlight.peekFirst();
    if (batch == null || (refusal == null && response.ids() != batch.messages())) {
      throw new InvalidProtocolBufferException("The reply matches no request.");
    }
    inFlight.removeFirst();
    lastFailure = null;
    accumulator.answered(batch);
    // The next batches leave first, so that the broker works while the callbacks run.
    send();
    if (refusal != null) {
      fail(batch, refusal);
    } else {
      outcomes.confirmed(batch, response.duplicates());
      batch.confirm(response);
      accumulator.settled(batch, null);
    }
  }

  @Override
  public void onLost(SluiceException failure) {
    lastFailure = failure;
    for (Batch batch; (batch = inFlight.pollLast()) != null; ) {
      batch.mayBeStored |= failure.outcomeUnknown();
      outcomes.interruptedBatches.increment();
      accumulator.putBack(batch);
    }
    if (failure.reason() == SluiceException.Reason.UNAUTHENTICATED) {
      // The next call would carry the same login.
      accumulator.sealAll();
      for (Batch batch; (batch = accumulator.oldest()) != null; ) {
        accumulator.giveUp(batch);
        fail(batch, failure);
      }
    }
  }

  @Override
  public boolean expectsReply() {
    return !inFlight.isEmpty();
  }

  private void watchDeadlines() {
    if (deadlineCheck == null && accumulator.oldest() != null) {
      deadlineCheck =
          channel.schedule(channel.deadlineMs() / CHECKS_PER_DEADLINE, this::checkDeadlines);
    }
  }

  private void checkDeadlines() {
    deadlineCheck = null;
    accumulator.sealAll();
    SluiceException cause = lastFailure;
    for (Batch batch; (batch = accumulator.oldest()) != null && isOverdue(batch); ) {
      if (inFlight.contains(batch)) {
        stream.restart("a publish ran out of time");
      }
      accumulator.giveUp(batch);
      fail(batch, Failures.timedOut(channel.deadlineMs(), false, cause));
    }
    send();
  }

  private void fail(Batch batch, SluiceException failure) {
    outcomes.failed(batch, failure);
    accumulator.settled(batch, batch.fail(failure));
  }

  private static boolean isOverdue(Batch batch) {
    return System.nanoTime() - batch.deadlineNanos >= 0;
  }

  private void shutDown() {
    accumulator.close();
    stream.stop();
    if (deadlineCheck != null) {
      deadlineCheck.cancel();
    }
    onLost(Failures.closed(true));
    for (Batch batch; (batch = accumulator.oldest()) != null; ) {
      accumulator.giveUp(batch);
      fail(batch, Failures.closed(false));
    }
  }
}
