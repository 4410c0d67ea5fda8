package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code examples/tour/tour.sh} once, and checks that each step shows what it says. */
@Tag("external")
class TourIT {
  private static List<String> transcript;

  @BeforeAll
  static void takeTheTour(@TempDir Path directory) {
    var command =
        new ProcessBuilder(Path.of("../examples/tour/tour.sh").toAbsolutePath().toString());
    command.environment().put("TOUR_SLUICE", Launcher.CHECKOUT.resolve("bin/sluice").toString());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    try (Program tour = new Program(directory, command)) {
      try {
        transcript = tour.succeeded().replace('\t', ' ').lines().toList();
      } finally {
        tour.process.descendants().forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  /** Returns a step's commands, and what they printed. */
  private static List<String> step(String title) {
    return transcript.stream()
        .dropWhile(line -> !line.startsWith("## " + title))
        .skip(1)
        .takeWhile(line -> !line.isEmpty())
        .toList();
  }

  private static List<String> output(String title) {
    return step(title).stream().filter(line -> !line.startsWith("$ ")).toList();
  }

  private static List<String> runsOf(String key) {
    return output("Order").stream().filter(line -> line.startsWith(key + " ")).toList();
  }

  @Test
  void aFileThatIsSentTwiceIsStoredOnceWithEachKeyInOnePartition() {
    assertThat(output("Dedup")).containsExactly("sluice: Lines stored: 0. Duplicates left out: 8.");
    assertThat(output("Partitions"))
        .map(line -> line.replaceFirst("\\d+-\\d+ ", ""))
        .containsExactlyInAnyOrder(
            "eve garbled",
            "fay busy",
            "1:cat good",
            "1:dan broken",
            "1:dan good",
            "2:ann flaky",
            "2:bob slow",
            "2:ann good");
  }

  @Test
  void aFailingOrSlowKeyHoldsUpOnlyItself() {
    assertThat(runsOf("ann"))
        .containsExactly("ann 0 flaky failed", "ann 1 flaky acked", "ann 0 good acked");
    assertThat(runsOf("dan"))
        .containsExactly(
            "dan 0 broken failed",
            "dan 1 broken failed",
            "dan 2 broken failed",
            "dan 0 good acked");
    assertThat(runsOf("eve")).containsExactly("eve 0 garbled dead-letter");
    assertThat(runsOf("fay")).containsExactly("fay 0 busy released", "fay 0 busy acked");
    assertThat(output("Order")).containsSubsequence("ann 0 good acked", "bob 0 slow acked");
  }

  @Test
  void deadLettersSayWhyAndGoBackToOneGroup() {
    String origin =
        "sluice-origin-topic=orders,sluice-origin-partition=%d,sluice-origin-group=billing,"
            + "sluice-origin-id=ID,";
    assertThat(output("Dead letters"))
        .map(line -> line.replaceAll("\\d+-\\d+", "ID").replaceAll(" +", " "))
        .containsExactlyInAnyOrder(
            "ID ORIGIN KEY ATTEMPTS ERROR VALUE",
            "ID ID eve 1 exit status 65 garbled",
            "ID 1:ID dan 3 exit status 1: no such account broken",
            origin.formatted(0) + "sluice-attempts=1,sluice-error=exit status 65 garbled",
            origin.formatted(1)
                + "sluice-attempts=3,sluice-error=exit status 1: no such account broken");
    assertThat(step("Redrive"))
        .containsSequence(
            "$ sluice consume orders --group audit --show key --drain",
            "$ sluice consume orders --group billing --show key --drain")
        .contains("redriven  2", "eve garbled", "dan broken");
  }

  @Test
  void deadlinesAndTheCapApply() {
    assertThat(output("Deadline")).containsExactlyInAnyOrder("1 one", "0 two", "0 three");
    assertThat(output("In-flight")).containsExactly("start", "end", "start", "end", "start", "end");
  }

  @Test
  void aGroupSeeksPausesAndResumes() {
    assertThat(output("Seek and pause")).singleElement().asString().contains("is paused");
    assertThat(output("Resume")).containsExactly("one", "two", "three");
  }

  @Test
  void delaysFiltersAndCompactionChooseWhatComes() {
    assertThat(output("Delay")).containsExactly("in-a-second");
    assertThat(output("Filter")).containsExactly("to-paris");
    assertThat(output("Compaction")).containsExactly("jam 5", "tea 4");
  }

  @Test
  void aRedisWorkerGetsARetryAndThenADeadLetter() {
    assertThat(output("Redis worker"))
        .filteredOn("\"emails\",\"1-0\",\"value\",\"poison\""::equals)
        .hasSize(2);
    assertThat(output("Redis worker"))
        .last()
        .asString()
        .contains("emails.senders.dlq", "\"sluice-attempts\",\"2\"", "The ack deadline passed.");
  }
}
