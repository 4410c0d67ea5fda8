package io.sluice.broker.history;

import io.sluice.broker.history.Handling.Verdict;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Subscription;
import io.sluice.consumer.SubscriptionBuilder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** An SDK subscription. */
final class Subscriber {
  enum Kind {
    SEQUENTIAL,
    CONCURRENT,
    BATCHES,
    ASYNC,
    TRANSFORM
  }

  private final Handlers handlers;
  private final Handling.Source source;

  private Subscriber(Handlers handlers, Handling.Source source) {
    this.handlers = handlers;
    this.source = source;
  }

  static Subscription start(
      Consumer consumer, Handling.Source source, Handlers handlers, Kind kind, Executor executor) {
    Subscriber subscriber = new Subscriber(handlers, source);
    SubscriptionBuilder<Message> builder =
        consumer
            .subscription(Run.TOPIC, handlers.group)
            .concurrency(kind == Kind.SEQUENTIAL ? 1 : 4)
            .maxExtension(Handlers.ACK_DEADLINE);
    return switch (kind) {
      case SEQUENTIAL, CONCURRENT -> builder.subscribe(subscriber::handle);
      case BATCHES -> builder.subscribeBatches(8, subscriber::handleBatch);
      case ASYNC ->
          builder.subscribeAsync(
              message -> CompletableFuture.runAsync(() -> subscriber.handle(message), executor));
      case TRANSFORM ->
          builder.transform(
              message -> {
                subscriber.handle(message);
                return List.of(handlers.outputFor(message));
              });
    };
  }

  private void handle(Message message) {
    handleBatch(List.of(message));
  }

  private void handleBatch(List<Message> batch) {
    List<Handlers.Plan> plans =
        batch.stream().map(each -> handlers.plan(each.valueAsString())).toList();
    Verdict verdict = verdictOf(plans);
    Set<String> keys = new HashSet<>();
    for (int i = 0; i < batch.size(); i++) {
      String key = batch.get(i).keyAsString();
      // A batch that fails gets no further than the first message of each key.
      if (verdict == Verdict.SUCCEED || key == null || keys.add(key)) {
        handlers.record(
            Handlers.run(source, batch.get(i), new Handlers.Plan(verdict, plans.get(i).workUs())));
      }
    }
    if (verdict != Verdict.SUCCEED) {
      throw Handlers.nackFor(verdict);
    }
  }

  /** A subscription cannot abandon a message, and a batch succeeds or fails as a whole. */
  private static Verdict verdictOf(List<Handlers.Plan> plans) {
    if (plans.size() == 1 && plans.get(0).verdict() != Verdict.ABANDON) {
      return plans.get(0).verdict();
    }
    return plans.stream().allMatch(plan -> plan.verdict() == Verdict.SUCCEED)
        ? Verdict.SUCCEED
        : Verdict.FAIL;
  }
}
