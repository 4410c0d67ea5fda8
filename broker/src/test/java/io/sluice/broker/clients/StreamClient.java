package io.sluice.broker.clients;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One stream and one group, as a Redis library's own API reaches them. */
interface StreamClient extends AutoCloseable {
  String STREAM = "orders";
  String GROUP = "billing";
  String FIELD = "body";
  int BATCH_SIZE = 10;

  /** Short, because a worker notices that it should stop only between polls. */
  Duration POLL_TIMEOUT = Duration.ofMillis(100);

  record Message(String id, String body) {}

  record StreamFacts(long length, long groups, String lastId, Message first, Message last) {}

  record GroupFacts(String name, long consumers, long pending, String lastDeliveredId) {}

  record ConsumerFacts(String name, long pending, long idleMs) {}

  record PendingTotals(long count, String firstId, String lastId, Map<String, Long> byConsumer) {}

  record Delivery(String id, String consumer, long attempts, long idleMs) {}

  /** Creates the group at the stream's end, and the stream if there is none. */
  void createGroup();

  /** Returns the message's ID. */
  String publish(String body);

  List<String> publishInPipeline(List<String> bodies);

  List<String> publishInTransaction(List<String> bodies);

  /** Takes up to a batch of new messages, or none if the timeout passes first. */
  List<Message> read(String consumer, Duration timeout);

  /** Returns 1 if the message was pending, otherwise 0. */
  long ack(String id);

  /** Takes over up to a batch of the messages that have been pending for so long. */
  List<Message> claim(String consumer, Duration minIdle);

  StreamFacts stream();

  List<GroupFacts> groups();

  List<ConsumerFacts> consumers();

  PendingTotals pendingTotals();

  /** Lists up to a batch of the pending messages. */
  List<Delivery> pending();

  /** Passes new messages to the handler, and returns once {@code stop} is complete. */
  default void work(String consumer, Consumer<Message> handler, CompletableFuture<Void> stop) {
    while (!stop.isDone()) {
      read(consumer, POLL_TIMEOUT).forEach(handler);
    }
  }

  @Override
  void close();
}
