package io.sluice.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.delivery.Settlement.Outcome;
import io.sluice.broker.testing.Delivered;
import io.sluice.broker.testing.Seeds;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Random consumers of every kind against what each key must see, on a topic that gains partitions.
 */
class KeyOrderPropertyTest {
  @Test
  void everyMessageEndsOnceAndNoKeyIsOutOfOrderOrInTwoHands() {
    Seeds.forEach(40, random -> new Run(random).play());
  }

  private static final class Run extends PolicyFixture {
    private final Random random;

    /** Each key's messages that are neither acked nor dead, in order. */
    private final Map<String, List<String>> open = new TreeMap<>();

    /** Who was last given each message, whether or not that delivery is over. */
    private final Map<String, String> givenTo = new LinkedHashMap<>();

    private final List<Delivered> receipts = new ArrayList<>();
    private int published;
    private int deadSeen;

    Run(Random random) {
      this.random = random;
    }

    void play() {
      setPolicy(
          1 + random.nextInt(4), 5 + random.nextInt(200), 5 + random.nextInt(200), true, "key");
      int keys = 1 + random.nextInt(20);
      for (int step = 0; step < 600; step++) {
        String consumer = "c" + random.nextInt(4);
        switch (random.nextInt(40)) {
          case 0 -> restart();
          case 1 -> rig.loop.advance(random.nextLong(DEADLINE_MS));
          case 2 ->
              rig.engine.run(
                  () ->
                      group()
                          .parts()
                          .forEach(part -> Consumers.dismissLost(part, Name.of(consumer))));
          case 3 ->
              rig.engine.run(
                  () ->
                      rig.topics.grow(
                          TOPIC, group().topic().partitions() + (random.nextInt(5) == 0 ? 1 : 0)));
          case 4, 5, 6 -> rig.loop.advance(random.nextInt(2000));
          case 7, 8, 9, 10 -> publishSome(keys);
          case 11, 12, 13 -> nackOne();
          default -> {
            if (random.nextBoolean()) {
              takeSome(consumer);
            } else {
              ackSome(random.nextInt(12));
            }
          }
        }
        noteDeadLetters();
      }
      for (int round = 0;
          round < 5000 && open.values().stream().anyMatch(line -> !line.isEmpty());
          round++) {
        takeSome("c0");
        ackSome(Integer.MAX_VALUE);
        rig.loop.advance(1000);
        noteDeadLetters();
      }
      assertThat(open.values()).allMatch(List::isEmpty);
      assertThat(group().parts()).allMatch(part -> part.pending().count() == 0 && part.lag() == 0);
      assertThat(rig.failures).isEmpty();
    }

    private void publishSome(int keys) {
      List<String> names = new ArrayList<>();
      for (int left = random.nextInt(30); left >= 0; left--) {
        String key = String.valueOf((char) ('a' + random.nextInt(keys)));
        names.add(key + published++);
        open.computeIfAbsent(key, first -> new ArrayList<>()).add(names.get(names.size() - 1));
      }
      publish(batchOf(names));
    }

    private void takeSome(String consumer) {
      Ask ask =
          switch (consumer) {
            case "c0" -> Ask.ofFetch(Name.of(consumer), 0);
            case "c1" -> Ask.ofRedisWorker(Name.of(consumer));
            default -> new Ask(Name.of(consumer), 0, 1 + random.nextInt(8), true);
          };
      List<String> taken = take(ask, 1 + random.nextInt(40));
      noteDeadLetters();
      for (String name : taken) {
        givenTo.put(name, consumer);
        receipts.add(latest.get(name));
      }
      for (String name : taken) {
        List<String> line = lineOf(name);
        assertThat(line).as("%s is still to do", name).contains(name);
        List<String> running = line.stream().filter(this::isInFlight).toList();
        assertThat(line)
            .as("those in flight are the first")
            .startsWith(running.toArray(String[]::new));
        assertThat(running).map(givenTo::get).containsOnly(consumer);
      }
    }

    private boolean isInFlight(String name) {
      return latest.containsKey(name) && settle(Settlement.CHECK, name).contains(Outcome.DONE);
    }

    /** Receipts go in the order in which they came, however late. */
    private void ackSome(int most) {
      for (int left = most; left > 0 && !receipts.isEmpty(); left--) {
        Delivered done = receipts.remove(0);
        if (settle(Settlement.ACK, done).contains(Outcome.DONE)) {
          assertThat(lineOf(done.value()).remove(0)).isEqualTo(done.value());
        }
      }
    }

    private void nackOne() {
      if (!receipts.isEmpty()) {
        Delivered failed = receipts.remove(0);
        long nowMs = rig.loop.nowMs();
        settle(
            switch (random.nextInt(5)) {
              case 0 -> Settlement.release(random.nextInt(2) * 500L, nowMs);
              case 1 -> Settlement.bury(Name.EMPTY, nowMs);
              default -> Settlement.fail(OptionalLong.empty(), Name.EMPTY, nowMs);
            },
            failed);
        // It never runs what came behind that one. A newer delivery of the key goes on.
        receipts.removeIf(
            later ->
                later.value().charAt(0) == failed.value().charAt(0)
                    && !settle(Settlement.CHECK, later).contains(Outcome.DONE));
      }
    }

    private void noteDeadLetters() {
      if (rig.topics.topic(Name.of("topic.g.dlq")).length() > deadSeen) {
        List<String> dead = values("topic.g.dlq");
        dead.subList(deadSeen, dead.size())
            .forEach(
                name -> assertThat(lineOf(name).remove(name)).as("%s ends once", name).isTrue());
        deadSeen = dead.size();
      }
    }

    private List<String> lineOf(String name) {
      return open.get(name.substring(0, 1));
    }
  }
}
