package io.sluice.producer;

import com.google.protobuf.ByteString;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.EncodedCommit;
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
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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

  /** One topic's batches, oldest first. It exists only while it has some, or an atomic send. */
  static final class Lane {
    private final String topic;
    private final ArrayDeque<Batch> waiting = new ArrayDeque<>();
    private int inFlight;
    private int lastBatchBytes;

    private @Nullable Batch lastBatch;

    /** The newest atomic send to the topic, until it is answered. */
    private @Nullable AtomicSend barrier;

    private Lane(String topic) {
      this.topic = topic;
    }

    private boolean canSend() {
      return !waiting.isEmpty()
          && !waiting.getFirst().held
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

  private final Set<AtomicSend> unsettledAtomic = new LinkedHashSet<>();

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

  synchronized void add(String topic, WireMessage message, CompletableFuture<?> future) {
    int encodedBytes = message.encodedBytes();
    int charge = encodedBytes + PendingSend.MESSAGE_OVERHEAD_BYTES;
    if (closed || !hasRoomFor(charge)) {
      awaitRoomFor(charge);
    }
    Lane lane = laneOf(topic);
    Batch batch = lane.waiting.peekLast();
    if (batch == null || !batch.hasRoomFor(encodedBytes)) {
      batch = startBatch(lane, encodedBytes);
    }
    bufferedBytes += charge;
    batch.add(message, future);
  }

  /** Gives an atomic send its place after what has been sent to its topics. */
  synchronized AtomicSend add(EncodedCommit commit) {
    awaitRoomFor(PendingSend.charge(commit.outputCount(), commit.outputBytes()));
    List<Lane> touched = commit.topics().stream().map(this::laneOf).toList();
    // A topic's batches end in order, and so do its atomic sends, so the newest of each will do.
    List<PendingSend> before =
        touched.stream()
            .flatMap(lane -> Stream.<@Nullable PendingSend>of(lane.lastBatch, lane.barrier))
            .filter(Objects::nonNull)
            .toList();
    AtomicSend send = new AtomicSend(commit, deadlineMs, before);
    for (Lane lane : touched) {
      if (!lane.waiting.isEmpty()) {
        seal(lane.waiting.getLast());
        offer(lane);
      }
      lane.barrier = send;
    }
    unsettledAtomic.add(send);
    bufferedBytes += send.chargedBytes();
    return send;
  }

  private Lane laneOf(String topic) {
    Lane lane = lanes.get(topic);
    if (lane == null) {
      lane = new Lane(Checks.topic(topic));
      lanes.put(topic, lane);
    }
    return lane;
  }

  /** An empty buffer takes any message, so that a small limit cannot shut a large one out. */
  private boolean hasRoomFor(long charge) {
    return bufferedBytes == 0 || bufferedBytes + charge <= maxBufferBytes;
  }

  private void awaitRoomFor(long charge) {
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
    Batch batch = new Batch(lane, envelope, capacity, deadlineMs);
    if (lane.barrier != null) {
      batch.held = true;
      lane.barrier.followers.add(batch);
    }
    lane.lastBatch = batch;
    lane.waiting.addLast(batch);
    unsettled.add(batch);
    offer(lane);
    return batch;
  }

  private void offer(Lane lane) {
    boolean wasIdle = ready.isEmpty();
    if (lane.canSend() && ready.add(lane) && wasIdle) {
      onReady.run();
    }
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

  /** Frees the room of an atomic send, and lets the batches behind it go. */
  synchronized void answered(AtomicSend send) {
    send.followers.forEach(batch -> batch.held = false);
    for (String topic : send.commit.topics()) {
      Lane lane = laneOf(topic);
      if (lane.barrier == send) {
        lane.barrier = null;
      }
      offer(lane);
      removeIfIdle(lane);
    }
    free(send);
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
    }
    removeIfIdle(lane);
    free(batch);
  }

  private void removeIfIdle(Lane lane) {
    if (lane.waiting.isEmpty() && lane.inFlight == 0 && lane.barrier == null) {
      lanes.remove(lane.topic);
      ready.remove(lane);
    }
  }

  private void free(PendingSend send) {
    bufferedBytes -= send.chargedBytes();
    notifyAll();
  }

  /** Notes that a send's futures are complete. Until then a flush still waits for it. */
  synchronized void settled(PendingSend send, @Nullable SluiceException failure) {
    (send instanceof Batch ? unsettled : unsettledAtomic).remove(send);
    if (failure != null && !send.flushed) {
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

  synchronized List<AtomicSend> atomicSends() {
    return List.copyOf(unsettledAtomic);
  }

  synchronized long bufferedBytes() {
    return bufferedBytes;
  }

  /** Returns a future for the end of every message so far. It fails if any since the last did. */
  synchronized CompletableFuture<Void> flush() {
    List<CompletableFuture<?>> outcomes = new ArrayList<>();
    if (failureSinceFlush != null) {
      outcomes.add(CompletableFuture.failedFuture(failureSinceFlush));
      failureSinceFlush = null;
    }
    List<PendingSend> sends = new ArrayList<>(unsettled);
    sends.addAll(unsettledAtomic);
    for (PendingSend send : sends) {
      // One that has just ended is still listed, and an earlier flush may have reported it.
      if (!send.flushed || !send.settled.isDone()) {
        send.flushed = true;
        outcomes.add(send.settled);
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
