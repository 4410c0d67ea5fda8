package io.sluice.broker.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.delivery.Settlement.Outcome;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.testing.Delivered;
import io.sluice.broker.topic.Commit;
import io.sluice.broker.topic.MessageBatch;
import io.sluice.broker.topic.Placement;
import io.sluice.broker.topic.TopicGroup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A group on a manual clock. A message is named by its key and a number, such as "a1". */
abstract class PolicyFixture {
  static final Name TOPIC = ManualEngine.TOPIC;
  static final Name GROUP = Name.of("g");
  static final long DEADLINE_MS = Policy.DEFAULT.ackDeadlineMs();
  static final long BACKOFF_MS = Policy.DEFAULT.backoffMs();

  ManualEngine rig = new ManualEngine();
  final Map<String, Delivered> latest = new HashMap<>();

  TopicGroup group() {
    return rig.call(() -> rig.topics.join(TOPIC, GROUP));
  }

  void setPolicy(int maxAttempts, int maxInFlight, int maxHeld, boolean ordered, String keyField) {
    Policy usual = Policy.DEFAULT;
    Policy policy =
        new Policy(
            usual.ackDeadlineMs(),
            maxAttempts,
            usual.backoffMs(),
            usual.maxBackoffMs(),
            maxInFlight,
            maxHeld,
            ordered,
            Name.of(keyField),
            usual.filter(),
            usual.consumerExpiryMs());
    rig.engine.run(() -> group().setPolicy(policy, rig.loop.nowMs()));
  }

  /** A name that begins with "-" has no key. Its number is in a field "n" too. */
  static MessageBatch batchOf(List<String> names) {
    MessageBatch batch = new MessageBatch(new EntryBatch());
    names.forEach(name -> add(name, batch));
    return batch;
  }

  static void add(String name, MessageBatch batch) {
    String key = name.replaceAll("\\d++$", "");
    batch.entries().beginEntry();
    batch.entries().addField(Name.of("value"), Name.of(name));
    if (!key.equals("-")) {
      batch.entries().addField(Name.of("key"), Name.of(key));
    }
    batch.entries().addField(Name.of("n"), Name.of(name.substring(key.length())));
    batch.entries().endEntry();
  }

  Placement publish(String... names) {
    return publish(batchOf(List.of(names)));
  }

  Placement publish(MessageBatch batch) {
    return rig.call(
            () ->
                rig.topics
                    .newCommit()
                    .publish(new Commit.Output(TOPIC, Name.EMPTY, 0, batch))
                    .apply(rig.loop.nowMs()))
        .get(0)
        .placement();
  }

  /** Takes messages as a subscription does that can hold any number of a key. */
  List<String> take(String consumer, int max) {
    return take(new Ask(Name.of(consumer), 0, Integer.MAX_VALUE, true), max);
  }

  List<String> take(String consumer) {
    return take(consumer, 1000);
  }

  List<String> take(Ask ask, int max) {
    List<Delivered> delivered =
        rig.call(() -> Delivered.fetch(group(), ask, max, rig.loop.nowMs()));
    delivered.forEach(each -> latest.put(each.value(), each));
    return delivered.stream().map(Delivered::value).toList();
  }

  List<Outcome> settle(Settlement settlement, Delivered... deliveries) {
    List<Outcome> outcomes = new ArrayList<>();
    rig.engine.run(
        () -> {
          for (Delivered each : deliveries) {
            group()
                .settle(
                    settlement,
                    each.partition(),
                    new Settlement.Receipt(each.id(), 1, each.attempt()),
                    (outcome, count) -> outcomes.add(outcome));
          }
        });
    return outcomes;
  }

  List<Outcome> settle(Settlement settlement, String... names) {
    return settle(settlement, Arrays.stream(names).map(latest::get).toArray(Delivered[]::new));
  }

  List<Outcome> ack(String... names) {
    return settle(Settlement.ACK, names);
  }

  List<Outcome> fail(String... names) {
    return settle(
        Settlement.fail(OptionalLong.empty(), Name.of("it broke"), rig.loop.nowMs()), names);
  }

  /** Crashes once all is on disk. The new clock is set to the old one's time. */
  void restart() {
    rig.sync();
    long nowMs = rig.loop.nowMs();
    rig = rig.afterCrash();
    rig.loop.advance(nowMs - rig.loop.nowMs());
    rig.sync();
  }

  /** Returns each entry of a stream as its fields. */
  List<Map<String, String>> entries(String key) {
    List<Map<String, String>> entries = new ArrayList<>();
    Stream stream = rig.topics.keyspace().get(Name.of(key));
    if (stream != null) {
      Ranges.forward(
          stream,
          EntryId.MIN,
          EntryId.MAX,
          Long.MAX_VALUE,
          (entry, count) -> {
            Map<String, String> fields = new LinkedHashMap<>();
            while (entry.nextField()) {
              fields.put(
                  new String(entry.bytes(), entry.nameOffset(), entry.nameLength(), UTF_8),
                  entry.value().toString());
            }
            return entries.add(fields);
          });
    }
    return entries;
  }

  List<String> values(String key) {
    return entries(key).stream().map(fields -> fields.get("value")).toList();
  }
}
