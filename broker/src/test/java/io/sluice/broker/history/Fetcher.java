package io.sluice.broker.history;

import io.sluice.broker.history.Handling.Answer;
import io.sluice.broker.history.Handling.Verdict;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Outcome;
import io.sluice.consumer.PendingMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A gRPC consumer that fetches or claims, and settles by hand. It never extends. */
final class Fetcher {
  private static final Duration WAIT = Duration.ofMillis(40);
  private static final Duration MIN_IDLE = Handlers.ACK_DEADLINE.dividedBy(3);

  private record Step(Message message, Handling handling) {}

  private final Consumer consumer;
  private final String name;
  private final Handlers handlers;
  private final Random random;

  Fetcher(Consumer consumer, String name, Handlers handlers, Random random) {
    this.consumer = consumer;
    this.name = name;
    this.handlers = handlers;
    this.random = random;
  }

  void fetch() {
    Handling.Source source = Run.asking(name);
    work(source, consumer.fetch(Run.TOPIC, handlers.group, random.nextInt(1, 24), WAIT).join());
  }

  void claim() {
    Supplier<List<Message>> call;
    if (random.nextBoolean()) {
      call = () -> consumer.autoClaim(Run.TOPIC, handlers.group, MIN_IDLE, 3).join().messages();
    } else {
      // These may be held behind their key, or have only just been delivered.
      List<MessageId> ids =
          consumer
              .listPending(Run.TOPIC, handlers.group, MessageId.START, 500)
              .join()
              .items()
              .stream()
              .map(PendingMessage::id)
              .filter(id -> random.nextInt(8) == 0)
              .toList();
      call = () -> consumer.claim(Run.TOPIC, handlers.group, ids, Duration.ZERO).join().messages();
    }
    Handling.Source source = Run.asking(name);
    work(source, handlers.claim(source.askedUs(), call, Message::valueAsString));
  }

  private void work(Handling.Source source, List<Message> messages) {
    Map<Object, List<Step>> keys = new LinkedHashMap<>();
    for (Message message : messages) {
      Object key = message.key() == null ? message.id() : message.keyAsString();
      List<Step> steps = keys.computeIfAbsent(key, unused -> new ArrayList<>());
      if (steps.stream().allMatch(step -> step.handling().succeeded())) {
        Handlers.Plan plan = handlers.plan(message.valueAsString());
        steps.add(new Step(message, Handlers.run(source, message, plan)));
      }
    }
    CompletableFuture.allOf(
            keys.values().stream().map(this::settle).toArray(CompletableFuture<?>[]::new))
        .join();
  }

  /** Settles one key's messages, of which only the last can have failed. */
  private CompletableFuture<?> settle(List<Step> steps) {
    Step last = steps.get(steps.size() - 1);
    Verdict verdict = last.handling().verdict();
    if (verdict == Verdict.SUCCEED) {
      return finish(steps);
    }
    handlers.record(last.handling());
    CompletableFuture<?> finished = finish(steps.subList(0, steps.size() - 1));
    return verdict == Verdict.ABANDON
        ? finished
        : finished.thenCompose(unused -> consumer.nack(last.message(), Handlers.nackFor(verdict)));
  }

  private CompletableFuture<?> finish(List<Step> steps) {
    if (steps.isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    List<Message> messages = steps.stream().map(Step::message).toList();
    return (handlers.commits ? commit(messages) : ack(messages))
        .whenComplete(
            (answers, failure) -> {
              for (int i = 0; i < steps.size(); i++) {
                Answer answer = answers == null ? Answer.UNKNOWN : answers.get(i);
                handlers.record(steps.get(i).handling().answered(answer, Clock.nowUs()));
              }
            });
  }

  private CompletableFuture<List<Answer>> ack(List<Message> messages) {
    return consumer.ack(messages).thenApply(all -> all.stream().map(Fetcher::answerOf).toList());
  }

  /** The SDK sends an ack again if its reply is lost, and the second finds nothing pending. */
  private static Answer answerOf(Outcome outcome) {
    return outcome == Outcome.OK
        ? Answer.ACCEPTED
        : outcome == Outcome.STALE ? Answer.STALE : Answer.UNKNOWN;
  }

  private CompletableFuture<List<Answer>> commit(List<Message> inputs) {
    return consumer
        .ackAndPublish(inputs, inputs.stream().map(handlers::outputFor).toList())
        .thenApply(ids -> Answer.ACCEPTED)
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof SluiceException refusal
                        && refusal.reason() == SluiceException.Reason.STALE_DELIVERY
                    ? CompletableFuture.completedFuture(Answer.STALE)
                    : CompletableFuture.failedFuture(failure))
        .thenApply(answer -> Collections.nCopies(inputs.size(), answer));
  }
}
