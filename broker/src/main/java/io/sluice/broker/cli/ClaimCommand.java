package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.consumer.AutoClaimResult;
import io.sluice.consumer.Browser;
import io.sluice.consumer.ClaimResult;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Outcome;
import io.sluice.protocol.Limits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice claim}. */
@Command(
    name = "claim",
    description = {
      "Takes pending messages from whoever holds them, by their IDs or by idle time.",
      "Say where they go with --release, --to or --dead-letter."
    })
final class ClaimCommand implements Runnable {
  private record Result(MessageId id, String outcome) {}

  private static final int BATCH_MESSAGES = 10_000;

  private static final Layout<Result> RESULT =
      new Layout<Result>()
          .column("ID", "id", Result::id)
          .column("OUTCOME", "outcome", Result::outcome);

  @Mixin final ServerOption server = new ServerOption();
  @Mixin final OutputOption output = new OutputOption();
  @Mixin final GroupArguments group = new GroupArguments();

  @Parameters(
      index = "2..*",
      paramLabel = "ID",
      description = "The messages, as 'sluice pending' shows them.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--idle",
      paramLabel = "TIME",
      description = "Only messages that have been idle this long. With no IDs, every such message.")
  @Nullable String idle;

  @Option(
      names = "--release",
      description =
          "Gives them back to the group, for any consumer to take now. The group needs a policy.")
  boolean release;

  @Option(
      names = "--to",
      paramLabel = "CONSUMER",
      description =
          "Gives them to a consumer that reads its own pending list, as a Redis worker can.")
  @Nullable String to;

  @Option(names = "--dead-letter", description = "Moves them to dead letters.")
  boolean deadLetter;

  private final Set<Outcome> refusals = EnumSet.noneOf(Outcome.class);

  /** Named messages that the broker would not hand over. The claim may still have moved them. */
  private final Set<MessageId> withheld = new LinkedHashSet<>();

  private boolean ranOutOfAttempts;

  @Override
  public void run() {
    if ((release ? 1 : 0) + (deadLetter ? 1 : 0) + (to == null ? 0 : 1) != 1) {
      throw new IllegalArgumentException("Give one of --release, --to CONSUMER and --dead-letter.");
    }
    if (ids.isEmpty() && idle == null) {
      throw new IllegalArgumentException("Give the messages' IDs, or --idle TIME.");
    }
    List<MessageId> named = ids.stream().map(MessageId::parse).distinct().toList();
    Duration minIdle = Units.time("--idle", idle == null ? "0" : idle, 0, Long.MAX_VALUE);
    Listing<Result> results = output.listing(RESULT);
    try (Admin admin = server.client(Admin::builder).connect()) {
      ServerOption.requireBroker(admin.ping());
      GroupInfo info = admin.describeGroup(group.topic, group.name).join();
      try (Consumer consumer = claimerFor(info).connect();
          Browser browser = server.client(Browser::builder).connect()) {
        ClaimEffects effects = new ClaimEffects(admin, consumer, browser, info);
        if (named.isEmpty()) {
          sweep(consumer, minIdle, results, effects);
        } else {
          claim(consumer, named, minIdle, results, effects);
        }
        reportTheRest(effects, results);
      }
    }
    if (ranOutOfAttempts && !deadLetter) {
      throw Failure.of(
          Exit.CONFLICT,
          "The claim used up some messages' last attempt, so they went to dead letters. 'sluice dlq redrive' brings them back.");
    }
    if (!refusals.isEmpty()) {
      boolean missing =
          refusals.contains(Outcome.NOT_PENDING) || refusals.contains(Outcome.DELETED);
      throw Failure.of(missing ? Exit.NOT_FOUND : Exit.CONFLICT, "Not every message was claimed.");
    }
  }

  /** With no policy, a message that loses its owner is out of a Redis worker's sight. */
  private Consumer.Builder claimerFor(GroupInfo info) {
    Consumer.Builder claimer =
        server.client(Consumer::builder).name(to == null ? "sluice-cli" : to);
    if (info.policy().isPresent() || deadLetter) {
      return claimer;
    }
    if (release) {
      throw Failure.of(
          Exit.CONFLICT,
          "The group has no policy, so XREADGROUP > would never give released messages again. Use --to CONSUMER, or first give it a policy with 'sluice group set'.");
    }
    return claimer.ackDeadline(Duration.ofMillis(Limits.MAX_DELAY_MS));
  }

  private void reportTheRest(ClaimEffects effects, Listing<Result> results) {
    // What has been moved is reported even if this step fails.
    try {
      ClaimEffects.Found found = effects.find();
      for (MessageId id : found.deadLetters()) {
        results.add(new Result(id, "dead-letter"));
        withheld.remove(id);
        ranOutOfAttempts = true;
      }
      if (!withheld.isEmpty()) {
        refusals.add(Outcome.HELD);
      }
      for (MessageId id : found.takenBack()) {
        results.add(new Result(id, "taken-back"));
        withheld.remove(id);
      }
      withheld.forEach(id -> results.add(new Result(id, wordFor(Outcome.HELD))));
    } finally {
      results.flush();
    }
  }

  private void sweep(
      Consumer consumer, Duration minIdle, Listing<Result> results, ClaimEffects effects) {
    long claimed = 0;
    try (ProgressLine progress = ProgressLine.besideOutput()) {
      for (Optional<MessageId> next = Optional.of(MessageId.START); next.isPresent(); ) {
        AutoClaimResult found =
            consumer.autoClaim(group.topic, group.name, minIdle, BATCH_MESSAGES, next.get()).join();
        passOn(consumer, found.messages(), results, effects);
        found.deleted().forEach(id -> results.add(new Result(id, wordFor(Outcome.DELETED))));
        // What has been moved is reported even if a later batch fails.
        results.flush();
        claimed += found.messages().size();
        progress.count("Claimed", claimed);
        next = found.next();
      }
    }
  }

  private void claim(
      Consumer consumer,
      List<MessageId> named,
      Duration minIdle,
      Listing<Result> results,
      ClaimEffects effects) {
    Deque<MessageId> left = new ArrayDeque<>(named);
    while (!left.isEmpty()) {
      List<MessageId> batch = left.stream().limit(BATCH_MESSAGES).toList();
      ClaimResult result = consumer.claim(group.topic, group.name, batch, minIdle).join();
      passOn(consumer, result.messages(), results, effects);
      for (Outcome outcome : result.outcomes()) {
        MessageId id = left.remove();
        if (outcome == Outcome.REPLY_FULL) {
          left.add(id);
        } else if (outcome == Outcome.HELD) {
          withheld.add(id);
        } else if (outcome != Outcome.OK) {
          results.add(new Result(id, wordFor(outcome)));
          refusals.add(outcome);
        }
      }
    }
  }

  private void passOn(
      Consumer consumer, List<Message> claimed, Listing<Result> results, ClaimEffects effects) {
    claimed.forEach(message -> effects.taken(message.id()));
    if (to != null || claimed.isEmpty()) {
      claimed.forEach(message -> results.add(new Result(message.id(), "claimed")));
      return;
    }
    Nack how = release ? Nack.release() : Nack.deadLetter("moved here by 'sluice claim'");
    Iterator<Outcome> outcomes = consumer.nack(claimed, how).join().iterator();
    for (Message message : claimed) {
      Outcome outcome = outcomes.next();
      String done = release ? "released" : "dead-letter";
      results.add(new Result(message.id(), outcome == Outcome.OK ? done : wordFor(outcome)));
    }
  }

  private static String wordFor(Outcome outcome) {
    return outcome.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
