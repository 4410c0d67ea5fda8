package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A file goes in, half comes out, the broker is killed, and the rest comes out. */
class FileRoundTripIT extends ScratchFixture {
  private static final int LINES = 100_000;

  private final List<String> lines = randomLines();
  private Broker.Ports ports = new Broker.Ports(0, 0, 0);

  @Test
  void thePackagedCommandGivesTheFileBack() throws IOException {
    roundTrip(Program.SLUICE_JAR);
  }

  @Test
  @Tag("external")
  @Timeout(600)
  void aCleanCheckoutDoesTooAndOtherToolsSeeTheSameMessages() throws IOException {
    Path checkout = directory.resolve("a clean checkout");
    copySources(Path.of("..").toAbsolutePath().normalize(), checkout);
    List<String> sluice = List.of(checkout.resolve("bin/sluice").toString());
    roundTrip(sluice);

    // A rebuild must leave the running broker's classes alone, those not yet loaded too.
    Files.writeString(
        checkout.resolve("broker/src/main/resources/aaa.txt"), "shifts the jar ".repeat(999));
    assertThat(run(sluice, "--version")).startsWith("sluice ");

    List<String> redis =
        run(List.of("redis-cli"), "-p " + ports.resp() + " XRANGE t - +").lines().toList();
    assertThat(IntStream.range(0, redis.size() / 3).mapToObj(i -> redis.get(3 * i + 2)).toList())
        .isEqualTo(lines);

    String read = "-plaintext -emit-defaults -d {\"topic\":\"t\",\"max_messages\":5000} 127.0.0.1:";
    JsonArray messages =
        new JsonObject(run(List.of("grpcurl"), read + ports.grpc() + " sluice.v1.Broker/Read"))
            .getJsonArray("messages");
    assertThat(messages).hasSize(5000);
    for (int i = 0; i < messages.size(); i++) {
      JsonObject message = messages.getJsonObject(i);
      JsonObject id = message.getJsonObject("id");
      assertThat(id.getString("ms") + "-" + id.getString("seq")).isEqualTo(redis.get(3 * i));
      assertThat(new String(Base64.getDecoder().decode(message.getString("value")), UTF_8))
          .isEqualTo(lines.get(i));
    }
  }

  private void roundTrip(List<String> sluice) throws IOException {
    Path file = Files.write(directory.resolve("lines.txt"), lines);
    Program broker = serve(sluice);
    String server = " --server sluice://127.0.0.1:" + ports.grpc();
    ProcessBuilder publish = Program.command(sluice, "publish t" + server);
    closeLater(new Program(directory, publish.redirectInput(file.toFile()))).succeeded();

    String firstHalf = run(sluice, "consume t --group g --max " + LINES / 2 + server);
    assertGauges(LINES / 2);
    broker.close();
    assertThat(broker.output()).isEmpty();
    serve(sluice);
    assertGauges(LINES / 2);

    String rest = run(sluice, "consume t --group g --drain" + server);
    assertThat((firstHalf + rest).equals(Files.readString(file)))
        .as("the same as the file")
        .isTrue();
    assertGauges(0);
  }

  private Program serve(List<String> sluice) {
    Program broker = closeLater(new Program(directory, Program.serve(sluice, ports)));
    ports = broker.ready();
    return broker;
  }

  private String run(List<String> program, String arguments) {
    return closeLater(new Program(directory, Program.command(program, arguments))).succeeded();
  }

  private void assertGauges(int lag) {
    String labels = "{group=\"g\",partition=\"0\",topic=\"t\"} ";
    assertThat(TestBroker.get(ports.http(), "/metrics").body().lines())
        .contains(
            "sluice_group_lag_messages" + labels + lag + ".0",
            "sluice_group_pending_messages" + labels + "0.0");
  }

  private static List<String> randomLines() {
    Random random = new Random(1);
    String letters = "abc XYZ\t019\"\\äß€";
    return Stream.generate(
            () ->
                random
                    .ints(random.nextInt(120), 0, letters.length())
                    .mapToObj(pick -> letters.substring(pick, pick + 1))
                    .collect(Collectors.joining()))
        .limit(LINES)
        .toList();
  }

  private static void copySources(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> children = Files.list(from)) {
      for (Path child : children.toList()) {
        String name = child.getFileName().toString();
        if (!Files.isDirectory(child)) {
          Files.copy(child, to.resolve(name), StandardCopyOption.COPY_ATTRIBUTES);
        } else if (!List.of("target", "data", ".git").contains(name)) {
          copySources(child, to.resolve(name));
        }
      }
    }
  }
}
