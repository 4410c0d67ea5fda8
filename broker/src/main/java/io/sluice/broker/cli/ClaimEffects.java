package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import io.sluice.consumer.Browser;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import io.sluice.consumer.PendingMessage;
import io.sluice.protocol.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds what claims did under a policy and their replies leave out. A message on its last attempt
 * goes to dead letters, and the later ones of a key are taken back. Both happen only to messages in
 * flight, so it notes those first, and looks for them again afterwards.
 */
final class ClaimEffects {
  record Found(SortedSet<MessageId> deadLetters, List<MessageId> takenBack) {}

  private final Admin admin;
  private final Consumer reader;
  private final GroupInfo group;
  private final Policy policy;
  private final Map<MessageId, PendingMessage> inFlight = new HashMap<>();
  private final Set<Optional<String>> formerHolders = new HashSet<>();
  private MessageId lastDeadLetter = MessageId.START;

  /** Call it before the first claim. */
  ClaimEffects(Admin admin, Consumer reader, Browser browser, GroupInfo group) {
    this.admin = admin;
    this.reader = reader;
    this.group = group;
    this.policy = group.policy().orElse(Policy.EMPTY);
    if (group.policy().isEmpty()) {
      return;
    }
    if (group.deadLetters() > 0) {
      browser.newestIds(group.deadLetterTopic()).join().stream()
          .filter(id -> id.partition() == 0)
          .forEach(id -> lastDeadLetter = id);
    }
    for (PendingMessage message : pending()) {
      if (message.consumer().isPresent()) {
        inFlight.put(message.id(), message);
      }
    }
  }

  /** Notes a message that has left its holder, and whose outcome is known. */
  void taken(MessageId id) {
    PendingMessage before = inFlight.remove(id);
    if (before != null) {
      formerHolders.add(before.consumer());
    }
  }

  Found find() {
    SortedSet<MessageId> dead = new TreeSet<>();
    if (inFlight.isEmpty()) {
      return new Found(dead, List.of());
    }
    List<PendingMessage> lostAtNoCost = new ArrayList<>();
    for (PendingMessage now : pending()) {
      PendingMessage before = inFlight.get(now.id());
      if (before == null) {
        continue;
      }
      if (now.failures() > before.failures()) {
        // A message stays pending until the broker has moved it.
        if (isOnLastAttempt(before)) {
          dead.add(now.id());
        }
      } else if (now.consumer().isEmpty() || now.attempt() > before.attempt()) {
        lostAtNoCost.add(before);
      }
    }
    addNewDeadLetters(dead);
    dead.forEach(this::taken);
    // A key's messages are all with one consumer. The others' moved for reasons of their own.
    return new Found(
        dead,
        lostAtNoCost.stream()
            .filter(before -> formerHolders.contains(before.consumer()))
            .map(PendingMessage::id)
            .toList());
  }

  /** That a message is no longer pending proves nothing, since its holder may have acked it. */
  private void addNewDeadLetters(Set<MessageId> dead) {
    Map<String, MessageId> atRisk = new HashMap<>();
    inFlight.values().stream()
        .filter(this::isOnLastAttempt)
        .forEach(message -> atRisk.put(message.id().toString(), message.id()));
    if (atRisk.isEmpty()
        || admin.describeGroup(group.topic(), group.name()).join().deadLetters() == 0) {
      return;
    }
    for (Message letter :
        all(
            lastDeadLetter,
            from -> reader.read(group.deadLetterTopic(), from, Limits.MAX_PAGE_ITEMS).join())) {
      MessageId origin = atRisk.get(new DeadLetter(letter).origin());
      if (origin != null && !letter.id().equals(lastDeadLetter)) {
        dead.add(origin);
      }
    }
  }

  private boolean isOnLastAttempt(PendingMessage message) {
    long maxAttempts = policy.maxAttempts().orElse(0);
    return maxAttempts > 0 && message.failures() + 1L >= maxAttempts;
  }

  private Iterable<PendingMessage> pending() {
    return all(
        MessageId.START,
        from ->
            reader.listPending(group.topic(), group.name(), from, Limits.MAX_PAGE_ITEMS).join());
  }

  /** Holds one page at a time. */
  private static <T> Iterable<T> all(MessageId first, Function<MessageId, Page<T>> pages) {
    return () ->
        Stream.iterate(
                Optional.of(pages.apply(first)),
                Optional::isPresent,
                page -> page.flatMap(Page::next).map(pages))
            .flatMap(page -> page.orElseThrow().items().stream())
            .iterator();
  }
}
