package io.sluice.broker.cli;

import static io.sluice.broker.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import io.sluice.consumer.Consumer;
import io.sluice.producer.Producer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The packaged {@code sluice consume} on the topic "t" and the group "g". */
class ConsumeCommandIT extends BrokerFixture {
  private Admin admin;

  @BeforeEach
  void connect() {
    admin = closeLater(Admin.connect(broker.url()));
  }

  private void publish(String... lines) {
    try (Producer producer = Producer.connect(broker.url())) {
      Stream.of(lines)
          .map(line -> line.split(":", 2))
          .map(parts -> producer.send("t", parts[0], parts[1].getBytes(UTF_8)))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  private ProcessBuilder consume(String options) {
    return Program.command(
        Program.SLUICE_JAR, "consume t --group g --server " + broker.url() + " " + options);
  }

  private Program exec(String script, String options) {
    ProcessBuilder command = consume(options);
    command.command().addAll(List.of("--exec", script));
    return closeLater(new Program(directory, command));
  }

  private GroupInfo group() {
    return admin.describeGroup("t", "g").join();
  }

  @Test
  void exitStatusesRetryAndDeadLetterWhileEachKeyKeepsItsOrder() {
    admin
        .setPolicy("t", "g", Policy.EMPTY.withMaxAttempts(2).withBackoff(Duration.ofMillis(50)))
        .join();
    publish("a:flaky", "b:stuck", "a:good", "c:broken", "c:good", "d:garbled", "b:good", "e:busy");
    String script =
        """
        case $(cat) in
          flaky) [ "$SLUICE_MESSAGE_FAILURES" = 1 ] ;;
          stuck) [ "$SLUICE_MESSAGE_ATTEMPT" = 2 ] || sleep 60 ;;
          broken) echo first >&2; echo "no account $SLUICE_MESSAGE_KEY" >&2; exit 3 ;;
          garbled) exit 65 ;;
          busy) [ "$SLUICE_MESSAGE_ATTEMPT" = 2 ] || exit 75 ;;
        esac
        """;

    List<String> lines =
        exec(script, "--drain --parallel 3 --timeout 1500ms --show key,failures")
            .succeeded()
            .replace('\t', ' ')
            .lines()
            .toList();

    assertThat(lines.stream().sorted(Comparator.comparing(line -> line.charAt(0))))
        .containsExactly(
            "a 0 flaky failed",
            "a 1 flaky acked",
            "a 0 good acked",
            "b 0 stuck timed-out",
            "b 1 stuck acked",
            "b 0 good acked",
            "c 0 broken failed",
            "c 1 broken failed",
            "c 0 good acked",
            "d 0 garbled dead-letter",
            "e 0 busy released",
            "e 0 busy acked");
    assertThat(lines).containsSubsequence("a 0 flaky failed", "b 0 stuck timed-out");
    assertThat(
            closeLater(Consumer.connect(broker.url()))
                .read("t.g.dlq", MessageId.START, 9)
                .join()
                .items())
        .map(letter -> letter.header("sluice-error").valueAsString())
        .containsExactlyInAnyOrder("exit status 3: no account c", "exit status 65");
  }

  @Test
  void aCommandThatDoesNotExistCostsNoAttempt() {
    admin.setPolicy("t", "g", Policy.EMPTY.withMaxAttempts(1)).join();
    publish("a:1", "b:2");

    exec("./missing 2>/dev/null", "--drain").assertFails(1, "cannot be run", "127");
    assertThat(List.of(group().deadLetters(), group().inFlight())).containsOnly(0L);
  }

  @Test
  void aSlowCommandKeepsItsMessageAndASignalGivesItBack() {
    admin
        .setPolicy(
            "t", "g", Policy.EMPTY.withMaxAttempts(1).withAckDeadline(Duration.ofMillis(1500)))
        .join();
    publish("a:1");
    Program consuming = exec("echo $$; exec sleep 60", "--max 1");
    eventually(() -> assertThat(consuming.output()).endsWith("\n"));
    ProcessHandle command =
        ProcessHandle.of(Long.parseLong(consuming.output().strip())).orElseThrow();
    consuming.process.destroy();
    consuming.exitCode();

    assertThat(command.onExit()).succeedsWithin(Duration.ofSeconds(10));
    assertThat(List.of(group().deadLetters(), group().inFlight())).containsOnly(0L);
    assertThat(group().pending() + group().lag()).isOne();
  }

  @Test
  void maxTakesExactlyThatManyOfAFewKeysAndShowsThemAsPlainText() {
    publish(
        IntStream.range(0, 30_000).mapToObj(i -> "k" + i % 2 + ":\t" + i).toArray(String[]::new));

    List<String> lines =
        closeLater(new Program(directory, consume("--max 25001 --show key,attempt")))
            .succeeded()
            .lines()
            .toList();

    assertThat(lines).hasSize(25_001).startsWith("k0\t1\t\\x090");
    assertThat(
            lines.stream()
                .filter(line -> line.startsWith("k1"))
                .map(line -> Integer.valueOf(line.substring(9))))
        .isSorted();
    assertThat(List.of(group().lag(), group().pending())).containsExactly(4_999L, 0L);
  }
}
