package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.Policy;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Outcome;
import io.sluice.protocol.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Takes a group's messages for {@code sluice consume}, and extends their deadlines until they are
 * settled. It fetches, since a subscription would take more than it was asked for. Any thread may
 * use it.
 */
final class GroupReader implements AutoCloseable {
  /** Short, so that a signal can wait for the poll in hand and leave nothing pending. */
  private static final Duration POLL = Duration.ofMillis(250);

  private static final long MAX_EXTEND_PERIOD_MS = 5_000;

  /** When the reader stops by itself. */
  enum End {
    NEVER,
    WHEN_NOTHING_TO_TAKE,
    WHEN_NOTHING_PENDING
  }

  /** Messages that were taken together, and are settled together. */
  static final class Batch {
    final List<Message> messages;

    /** Set if the broker has taken any of them back. */
    volatile boolean lost;

    private Batch(List<Message> messages) {
      this.messages = messages;
    }
  }

  private final Consumer consumer;
  private final Admin admin;
  private final String topic;
  private final String group;
  private final End end;
  private final Set<Batch> inHand = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService extender = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong left;
  private volatile boolean stopped;

  @SuppressWarnings("FutureReturnValueIgnored")
  GroupReader(
      Consumer.Builder unconnected, Admin admin, String topic, String group, long max, End end) {

    this.admin = admin;
    this.topic = topic;
    this.group = group;
    this.left = new AtomicLong(max);
    this.end = end;
    Optional<GroupInfo> info =
        Optional.ofNullable(
            ServerOption.unless(
                admin.describeGroup(topic, group), Reason.TOPIC_NOT_FOUND, Reason.GROUP_NOT_FOUND));
    if (info.filter(GroupInfo::paused).isPresent()) {
      Main.note("The group is paused. 'sluice group resume' lets it go on.");
    }
    // It keeps this deadline, since a shorter one set later could pass between its extensions.
    Duration deadline =
        info.flatMap(GroupInfo::policy)
            .flatMap(Policy::ackDeadline)
            .orElse(Duration.ofMillis(Limits.DEFAULT_ACK_DEADLINE_MS));
    this.consumer = unconnected.ackDeadline(deadline).connect();
    long periodMs = Math.min(deadline.toMillis() / 3 + 1, MAX_EXTEND_PERIOD_MS);
    extender.scheduleWithFixedDelay(this::extendAll, periodMs, periodMs, TimeUnit.MILLISECONDS);
  }

  /** Waits for up to this many messages. Returns null when there will be no more. */
  @Nullable Batch take(int most) {
    Duration wait = end == End.NEVER ? POLL : Duration.ZERO;
    while (!stopped) {
      int count = (int) Math.min(most, left.getAndUpdate(before -> Math.max(0, before - most)));
      if (count == 0) {
        return null;
      }
      List<Message> messages = consumer.fetch(topic, group, count, wait).join();
      left.addAndGet(count - messages.size());
      if (!messages.isEmpty()) {
        Batch batch = new Batch(messages);
        inHand.add(batch);
        return batch;
      }
      if (end != End.NEVER && isDrained()) {
        return null;
      }
      wait = POLL;
    }
    return null;
  }

  private boolean isDrained() {
    GroupInfo info = admin.describeGroup(topic, group).join();
    if (info.paused()) {
      return true;
    }
    if (info.pending() + info.held() == 0) {
      return info.lag() == 0;
    }
    if (end == End.WHEN_NOTHING_PENDING) {
      return false;
    }
    Main.note("The group still has messages that others hold, or that wait for a retry.");
    return true;
  }

  /** Returns false if the broker had taken any of them back. */
  boolean ack(Batch batch) {
    inHand.remove(batch);
    return allOk(consumer.ack(batch.messages).join());
  }

  /** Returns false if the broker had taken any of them back. */
  boolean nack(Batch batch, Nack how) {
    inHand.remove(batch);
    return allOk(consumer.nack(batch.messages, how).join());
  }

  /** Takes no more messages. */
  void stop() {
    stopped = true;
  }

  boolean isStopped() {
    return stopped;
  }

  CompletableFuture<Void> releaseAll() {
    return CompletableFuture.allOf(
        inHand.stream()
            .map(batch -> consumer.nack(batch.messages, Nack.release()))
            .toArray(CompletableFuture<?>[]::new));
  }

  private void extendAll() {
    CompletableFuture<?>[] extensions =
        inHand.stream()
            .map(
                batch ->
                    consumer
                        .extend(batch.messages)
                        .thenAccept(outcomes -> batch.lost = !allOk(outcomes)))
            .toArray(CompletableFuture<?>[]::new);
    // A broker that stays away is reported by the next ack.
    CompletableFuture.allOf(extensions).exceptionally(failure -> null).join();
  }

  private static boolean allOk(List<Outcome> outcomes) {
    return outcomes.stream().allMatch(Outcome.OK::equals);
  }

  @Override
  public void close() {
    extender.shutdown();
    consumer.close();
  }
}
