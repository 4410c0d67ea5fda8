package io.sluice.broker.parity;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.RespSocket;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Plays one transcript to a server and checks each reply. */
final class Replay implements AutoCloseable {
  private static final int PATIENCE_MS = 10_000;
  private static final Pattern REQUEST = Pattern.compile("([a-z]?)(?:> (.+)|<)");
  private static final Pattern CLIENT_ID = Pattern.compile("<client ([a-z])>");

  private final int port;
  private final boolean isRedis;
  private final Map<String, RespSocket> sockets = new HashMap<>();
  private final Map<String, String> clientIds = new HashMap<>();
  private final Set<String> blocked = new HashSet<>();

  private Replay(int port, boolean isRedis) {
    this.port = port;
    this.isRedis = isRedis;
  }

  static Stream<DynamicTest> ofEveryTranscript(int port, boolean isRedis)
      throws IOException, URISyntaxException {
    return Transcript.loadAll().stream()
        .map(
            transcript ->
                DynamicTest.dynamicTest(transcript.title(), () -> play(transcript, port, isRedis)));
  }

  private static void play(Transcript transcript, int port, boolean isRedis) {
    try (Replay replay = new Replay(port, isRedis)) {
      replay.reset();
      transcript.steps().forEach(replay::play);
      assertThat(replay.blocked).as("connections whose reply was never read").isEmpty();
    }
  }

  private void reset() {
    RespSocket control = socket("control");
    assertThat(control.call("FLUSHALL")).isEqualTo("+OK");
    assertThat(control.call("CONFIG SET stream-node-max-entries 100 stream-node-max-bytes 4096"))
        .isEqualTo("+OK");
  }

  private void play(Transcript.Step step) {
    Matcher request = REQUEST.matcher(step.request());
    assertThat(request.matches()).as("%s is a request", step.location()).isTrue();
    String connection = request.group(1);
    if (request.group(2) != null) {
      String line =
          CLIENT_ID.matcher(request.group(2)).replaceAll(name -> clientIds.get(name.group(1)));
      List<String> words = Quoting.split(line);
      socket(connection).sendRaw(RespSocket.encode(words.toArray(String[]::new)));
    }
    if (step.reply().equals("(blocks)")) {
      blocked.add(connection);
      awaitBlockedClients(step);
      return;
    }
    blocked.remove(connection);
    Reply reply = read(connection, step);
    if (!ReplyPattern.matches(step.reply(), reply, isRedis)) {
      throw new AssertionError(
          "%s %s\n  recorded: %s\n  received: %s"
              .formatted(step.location(), step.request(), step.reply(), reply));
    }
  }

  private Reply read(String connection, Transcript.Step step) {
    try {
      return Reply.readFrom(socket(connection));
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof EOFException) {
        return Reply.of('(', "closed)");
      }
      throw new AssertionError("No reply at " + step.location() + " " + step.request(), e);
    }
  }

  private void awaitBlockedClients(Transcript.Step step) {
    String wanted = "\nblocked_clients:" + blocked.size() + "\r";
    long deadlineMs = System.currentTimeMillis() + PATIENCE_MS;
    while (!socket("control").call("INFO clients").contains(wanted)) {
      assertThat(System.currentTimeMillis())
          .as("%s blocks in time", step.location())
          .isLessThan(deadlineMs);
      Eventually.pause(1);
    }
  }

  private RespSocket socket(String connection) {
    return sockets.computeIfAbsent(
        connection,
        name -> {
          RespSocket socket = new RespSocket(port, PATIENCE_MS);
          clientIds.put(name, socket.call("CLIENT ID").substring(1));
          return socket;
        });
  }

  @Override
  public void close() {
    sockets.values().forEach(RespSocket::close);
  }
}
