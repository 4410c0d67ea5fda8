package io.sluice.broker.simulation;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.References;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import io.sluice.broker.testing.Batches;
import io.sluice.broker.testing.Delivered;
import io.sluice.broker.topic.Topics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Producers and consumers that use their topics as services would, and remember what they were
 * told. It knows nothing of frames' contents, so it checks the promises from outside.
 */
final class Ledger {
  private static final int DATABASE = 3;
  private static final List<Name> TOPICS = List.of(Name.of("orders"), Name.of("audit"));
  private static final List<Name> GROUPS = List.of(Name.of("billing"), Name.of("search"));
  private static final Name CONSUMER = Name.of("worker");

  private record Message(Name topic, EntryId id) {}

  private record Task(Message message, Name group) {}

  private record Shown(String value, int frames) {}

  /** The reply gate only logs what a reply throws, so faults are collected. */
  final List<String> faults = new ArrayList<>();

  private final Random random;
  private final Map<Message, Shown> shown = new LinkedHashMap<>();
  private final Map<Task, Long> attempts = new HashMap<>();
  private final List<Task> inHand = new ArrayList<>();
  private final Set<Task> acksSent = new HashSet<>();
  private final Map<Task, Integer> acksConfirmed = new HashMap<>();
  private int published;

  Ledger(Random random) {
    this.random = random;
  }

  SimulatedBroker.Request nextRequest() {
    Name topic = TOPICS.get(random.nextInt(TOPICS.size()));
    // The second group falls behind, so that it reads from the disk.
    Name group = GROUPS.get(random.nextInt(4) / 3);
    return switch (random.nextInt(10)) {
      case 0, 1, 2, 3 -> publish(topic, 6000);
      case 4, 5, 6 -> fetch(topic, group, 1 + random.nextInt(20));
      case 7, 8 -> ack(random.nextInt(30));
      default -> random.nextBoolean() ? trimAcked(topic) : setRetention(topic);
    };
  }

  SimulatedBroker.Request publishLittle() {
    return publish(TOPICS.get(0), 300);
  }

  int publishesConfirmed() {
    return published;
  }

  /** Returns a fetch for each group, and an ack of all that is in hand. */
  List<SimulatedBroker.Request> drainRound() {
    List<SimulatedBroker.Request> requests = new ArrayList<>();
    requests.add(ack(inHand.size()));
    TOPICS.forEach(topic -> GROUPS.forEach(group -> requests.add(fetch(topic, group, 50))));
    return requests;
  }

  /** Counts the messages that a reply has shown and that some group has not processed. */
  long unprocessed() {
    return shown.keySet().stream()
        .filter(
            message ->
                !GROUPS.stream().allMatch(group -> acksSent.contains(new Task(message, group))))
        .count();
  }

  /** Forgets what later frames confirmed, which a power cut may take under everysec. */
  void forgetAfter(int frames) {
    shown.values().removeIf(each -> each.frames() > frames);
    acksConfirmed.values().removeIf(confirmedIn -> confirmedIn > frames);
    inHand.clear();
    attempts.clear();
  }

  private SimulatedBroker.Request publish(Name topic, int rarelyLongest) {
    String[] values = new String[1 + random.nextInt(10)];
    int longest = random.nextInt(40) == 0 ? rarelyLongest : 300;
    Arrays.setAll(values, i -> random.nextLong() + "m".repeat(random.nextInt(longest)));
    return engine -> {
      Topics topics = engine.topics(DATABASE);
      GROUPS.forEach(group -> join(engine, topic, group));
      EntryId first = Batches.publish(topics, topic, Batches.of(values), engine.nowMs());
      return frames -> {
        published++;
        for (int i = 0; i < values.length; i++) {
          see(new Message(topic, first.plus(i)), values[i], frames);
        }
      };
    };
  }

  /** With no policy, a message that passes its deadline again and again stays in the group. */
  private static Group join(Engine engine, Name topic, Name name) {
    Topics topics = engine.topics(DATABASE);
    if (topics.findGroup(topic, name) == null) {
      topics.join(topic, name).removePolicy();
    }
    return topics.group(topic, name).first();
  }

  private SimulatedBroker.Request fetch(Name topic, Name group, int max) {
    return engine -> {
      List<Delivered> messages = Delivered.fetch(engine, join(engine, topic, group), CONSUMER, max);
      return frames ->
          messages.forEach(
              each -> received(new Task(new Message(topic, each.id()), group), each, frames));
    };
  }

  private void received(Task task, Delivered delivery, int frames) {
    see(task.message(), delivery.value(), frames);
    Long before = attempts.put(task, delivery.attempt());
    if (before != null && before >= delivery.attempt()) {
      faults.add(
          "%s came as attempt %d after attempt %d".formatted(task, delivery.attempt(), before));
    }
    if (acksConfirmed.containsKey(task)) {
      faults.add(task + " came again after its ack was confirmed");
    }
    inHand.add(task);
  }

  private void see(Message message, String value, int frames) {
    Shown before = shown.putIfAbsent(message, new Shown(value, frames));
    if (before != null && !before.value().equals(value)) {
      faults.add(message + " has had two values");
    }
  }

  private SimulatedBroker.Request ack(int most) {
    List<Task> tasks = new ArrayList<>();
    while (tasks.size() < most && !inHand.isEmpty()) {
      tasks.add(inHand.remove(random.nextInt(inHand.size())));
    }
    acksSent.addAll(tasks);
    return engine -> {
      for (Task task : tasks) {
        Group group = engine.topics(DATABASE).group(task.message().topic(), task.group()).first();
        Settlement.ACK.apply(
            group, new Settlement.Receipt(task.message().id(), 1, 0), (outcome, count) -> {});
      }
      return frames -> tasks.forEach(task -> acksConfirmed.putIfAbsent(task, frames));
    };
  }

  private static SimulatedBroker.Request trimAcked(Name topic) {
    return engine -> {
      Stream stream = engine.topics(DATABASE).get(topic).partition(0);
      Trim trim = Trim.toLength(0, false, Trim.NO_LIMIT, References.ONLY_IF_ACKED);
      new Prefetch(0).trim(stream, trim, 0).load();
      trim.apply(stream);
      return frames -> {};
    };
  }

  private SimulatedBroker.Request setRetention(Name topic) {
    Retention retention =
        new Retention(
            random.nextInt(2) * 500L,
            random.nextInt(2) * 2000L,
            random.nextInt(2) * 20L,
            random.nextBoolean(),
            false);
    return engine -> {
      engine.topics(DATABASE).get(topic).setRetention(retention);
      return frames -> {};
    };
  }
}
