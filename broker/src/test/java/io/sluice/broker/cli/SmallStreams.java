package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fills a broker's memory with streams that are each too small to move to disk. */
final class SmallStreams {
  private static final int PIPELINED = 500;
  private static final String VALUE = "x".repeat(500);

  private final RespSocket client;
  private int tried;
  private int deleted;

  SmallStreams(RespSocket client) {
    this.client = client;
  }

  /** Adds streams until one is refused for lack of memory. */
  void fill() {
    String refusal = null;
    while (refusal == null) {
      StringBuilder commands = new StringBuilder();
      for (int i = 0; i < PIPELINED; i++) {
        commands.append(RespSocket.encode("XADD", key(tried++), "*", "value", VALUE));
      }
      client.sendRaw(commands.toString());
      for (int i = 0; i < PIPELINED; i++) {
        String reply = client.read();
        refusal = reply.startsWith("-") ? reply : refusal;
      }
    }
    assertThat(refusal).startsWith("-OOM");
  }

  /** Deletes the oldest streams, which frees at least this much. */
  void free(int bytes) {
    int count = bytes / VALUE.length();
    Stream<String> keys = IntStream.range(deleted, deleted + count).mapToObj(SmallStreams::key);
    assertThat(client.callWith(Stream.concat(Stream.of("DEL"), keys).toArray(String[]::new)))
        .isEqualTo(":" + count);
    deleted += count;
  }

  private static String key(int number) {
    return "small:" + number;
  }
}
