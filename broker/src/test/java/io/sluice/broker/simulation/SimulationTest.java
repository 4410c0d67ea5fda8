package io.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.sluice.broker.storage.Fsync;
import io.sluice.broker.testing.Seeds;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/**
 * Runs the real engine and storage on a disk that fails. {@code -Dseeds=10000} runs more seeds, and
 * {@code -Dseed=N} one alone.
 */
class SimulationTest {
  private static final Logger STORAGE_LOG =
      (Logger) LoggerFactory.getLogger("io.sluice.broker.storage");

  @BeforeAll
  static void silenceTheFaults() {
    STORAGE_LOG.setLevel(Level.OFF);
  }

  @AfterAll
  static void logAgain() {
    STORAGE_LOG.setLevel(null);
  }

  @Test
  void nothingConfirmedIsLostOrTakenBack() {
    Map<Simulation.Event, Integer> events = new EnumMap<>(Simulation.Event.class);

    Seeds.forEach(
        300,
        random -> {
          Fsync fsync = random.nextInt(5) == 0 ? Fsync.EVERYSEC : Fsync.ALWAYS;
          new Simulation(
                  random,
                  fsync,
                  Simulation.Sabotage.NONE,
                  event -> events.merge(event, 1, Integer::sum))
              .run();
        });

    System.out.println("Simulated " + events);
    if (Long.getLong("seed") == null) {
      assertThat(events).containsOnlyKeys(Simulation.Event.values());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/data/journal/.*\\.journal",
        "/data/journal/spare",
        "/data/segments/.*",
        "/data/checkpoint\\.tmp",
        "/data/journal",
        "/data/segments",
        "/data",
        "/"
      })
  void failsWithoutTheSyncOf(String path) {
    assertFails(new Simulation.Sabotage(synced -> synced.toString().matches(path), false));
  }

  @Test
  void failsWithoutTheReplyGate() {
    assertFails(new Simulation.Sabotage(path -> false, true));
  }

  private static void assertFails(Simulation.Sabotage sabotage) {
    assertThatThrownBy(
            () -> {
              for (int seed = 0; seed < 300; seed++) {
                new Simulation(new Random(seed), Fsync.ALWAYS, sabotage, event -> {}).run();
              }
            })
        .hasMessageFindingMatch("last confirmed|is damaged at offset|Broken promises");
  }
}
