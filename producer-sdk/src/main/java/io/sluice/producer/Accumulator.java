package io.sluice.producer;

import com.google.protobuf.ByteString;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.Ids;
import io.sluice.client.internal.WireMessage;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Limits;
import io.sluice.v1.PublishRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gathers messages into batches, topic by topic, within a memory limit. The callers' threads add to
 * it and the {@link Sender} takes from it, under its lock.
 *
 * <p>There is no linger timer. A topic with nothing in flight sends what it has at once; otherwise
 * its batch grows until that answer comes, or until it is full.
 */
final class Accumulator {
  /** Within the broker's window, so that it recognises the retry of any batch in flight. */
  private static final int MAX_IN_FLIGHT_PER_TOPIC = Limits.PRODUCER_WINDOW;

  /** One topic's batches, oldest first. It exists only while it has some. */
  static final class Lane {
    private final String topic;
    private final ArrayDeque<Batch> waiting = new ArrayDeque<>();
    private int inFlight;
    private int lastBatchBytes;

    private Lane(String topic) {
      this.topic = topic;
    }

    private boolean canSend() {
      return !waiting.isEmpty()
          && inFlight < MAX_IN_FLIGHT_PER_TOPIC
          && (inFlight == 0 || waiting.getFirst().sealed);
    }
  }

  private final ByteString producerId = Ids.newProducerId();
  private final long maxBufferBytes;
  private final long deadlineMs;
  private final Runnable onReady;
  private final Map<String, Lane> lanes = new HashMap<>();
  private final Set<Lane> ready = new LinkedHashSet<>();

  /** Every batch that is not yet confirmed or failed, oldest first. */
  private final Set<Batch> unsettled = new LinkedHashSet<>();

  private long bufferedBytes;
  private long sequence;
  private @Nullable SluiceException failureSinceFlush;
  private boolean closed;

  /** {@code onReady} runs under the lock, when there is something to send and was not before. */
  Accumulator(long maxBufferBytes, long deadlineMs, Runnable onReady) {
    this.maxBufferBytes = maxBufferBytes;
    this.deadlineMs = deadlineMs;
    this.onReady = onReady;
  }

  synchronized CompletableFuture<MessageId> add(String topic, WireMessage message) {
    int encodedBytes = message.encodedBytes();
    int charge = encodedBytes + Batch.MESSAGE_OVERHEAD_BYTES;
    if (closed || !hasRoomFor(charge)) {
      awaitRoomFor(charge);
    }
    Lane lane = lanes.get(topic);
    if (lane == null) {
      lane = new Lane(Checks.topic(topic));
      lanes.put(topic, lane);
    }
    Batch batch = lane.waiting.peekLast();
    if (batch == null || !batch.hasRoomFor(encodedBytes)) {
      batch = startBatch(lane, encodedBytes);
    }
    bufferedBytes += charge;
    return batch.add(message);
  }

  /** An empty buffer takes any message, so that a small limit cannot shut a large one out. */
  private boolean hasRoomFor(int charge) {
    return bufferedBytes == 0 || bufferedBytes + charge <= maxBufferBytes;
  }

  private void awaitRoomFor(int charge) {
    long giveUpNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(deadlineMs);
    while (!closed && !hasRoomFor(charge)) {
      long leftNanos = giveUpNanos - System.nanoTime();
      if (leftNanos <= 0 || !Channel.mayBlock() || Thread.currentThread().isInterrupted()) {
        throw new SluiceException(
            Reason.BUFFER_FULL,
            "The producer holds %d bytes that the broker has not confirmed, which is its limit."
                .formatted(bufferedBytes));
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    if (closed) {
      throw Failures.closed(false);
    }
  }

  private Batch startBatch(Lane lane, int firstMessageBytes) {
    Batch previous = lane.waiting.peekLast();
    if (previous != null) {
      seal(previous);
    }
    PublishRequest envelope =
        PublishRequest.newBuilder()
            .setTopic(lane.topic)
            .setProducerId(producerId)
            .setSequence(++sequence)
            .build();
    int capacity = Math.max(firstMessageBytes, Math.min(lane.lastBatchBytes, Http2.BATCH_BYTES));
    long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(deadlineMs);
    Batch batch = new Batch(lane, envelope, capacity, deadlineNanos);
    lane.waiting.addLast(batch);
    unsettled.add(batch);
    boolean wasIdle = ready.isEmpty();
    if (lane.canSend() && ready.add(lane) && wasIdle) {
      onReady.run();
    }
    return batch;
  }

  private static void seal(Batch batch) {
    batch.sealed = true;
    batch.lane.lastBatchBytes = batch.size();
  }

  /** Returns the batches to send now, each topic's in order. They count as in flight. */
  synchronized List<Batch> takeReady() {
    List<Batch> batches = new ArrayList<>();
    for (Lane lane : ready) {
      while (lane.canSend()) {
        Batch batch = lane.waiting.removeFirst();
        seal(batch);
        lane.inFlight++;
        batches.add(batch);
      }
    }
    ready.clear();
    return batches;
  }

  /** Puts a batch that was in flight back in front of its topic's others. */
  synchronized void putBack(Batch batch) {
    batch.lane.inFlight--;
    batch.lane.waiting.addFirst(batch);
    ready.add(batch.lane);
  }

  /** Frees the room of a batch that was in flight and has been answered. */
  synchronized void answered(Batch batch) {
    batch.lane.inFlight--;
    release(batch);
  }

  /** Frees the room of a batch that is not in flight. */
  synchronized void giveUp(Batch batch) {
    batch.lane.waiting.remove(batch);
    release(batch);
  }

  private void release(Batch batch) {
    Lane lane = batch.lane;
    if (lane.canSend()) {
      ready.add(lane);
    } else if (lane.inFlight == 0) {
      lanes.remove(lane.topic);
      ready.remove(lane);
    }
    bufferedBytes -= batch.chargedBytes();
    notifyAll();
  }

  /** Notes that a batch's futures are complete. Until then a flush still waits for it. */
  synchronized void settled(Batch batch, @Nullable SluiceException failure) {
    unsettled.remove(batch);
    if (failure != null && !batch.flushed) {
      keepForFlush(failure);
    }
  }

  synchronized void keepForFlush(SluiceException failure) {
    if (failureSinceFlush == null) {
      failureSinceFlush = failure;
    }
  }

  /** Closes every batch to further messages. */
  synchronized void sealAll() {
    for (Lane lane : lanes.values()) {
      if (!lane.waiting.isEmpty()) {
        seal(lane.waiting.getLast());
        ready.add(lane);
      }
    }
  }

  synchronized @Nullable Batch oldest() {
    return unsettled.isEmpty() ? null : unsettled.iterator().next();
  }

  /** Returns a future for the end of every message so far. It fails if any since the last did. */
  synchronized CompletableFuture<Void> flush() {
    List<CompletableFuture<?>> outcomes = new ArrayList<>();
    if (failureSinceFlush != null) {
      outcomes.add(CompletableFuture.failedFuture(failureSinceFlush));
      failureSinceFlush = null;
    }
    for (Batch batch : unsettled) {
      // One that has just ended is still listed, and an earlier flush may have reported it.
      if (!batch.flushed || !batch.settled.isDone()) {
        batch.flushed = true;
        outcomes.add(batch.settled);
      }
    }
    return CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new));
  }

  /** Refuses further messages. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }
}
