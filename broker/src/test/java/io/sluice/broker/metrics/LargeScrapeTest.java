package io.sluice.broker.metrics;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

/** Scrapes that take many slices and many chunks. */
class LargeScrapeTest extends BrokerFixture {
  private static final int GROUPS = 10_000;

  private void pipeline(int count, IntFunction<String> command) {
    try (RespSocket redis = broker.resp()) {
      for (int from = 0; from < count; from += 1000) {
        List<String> batch =
            IntStream.range(from, Math.min(count, from + 1000)).mapToObj(command).toList();
        batch.forEach(redis::send);
        batch.forEach(sent -> assertThat(redis.read()).doesNotStartWith("-"));
      }
    }
  }

  private void createGroups() {
    pipeline(GROUPS, i -> "XGROUP CREATE t%d g%d 0 MKSTREAM".formatted(i % 100, i));
  }

  private static List<String> lags(String text) {
    return text.lines().filter(line -> line.startsWith("sluice_group_lag_messages")).toList();
  }

  /** Asks from a socket that takes little. */
  private Socket ask() throws IOException {
    Socket socket = closeLater(new Socket());
    socket.setReceiveBufferSize(4096);
    socket.setSoTimeout(30_000);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), broker.ports().http()));
    socket
        .getOutputStream()
        .write("GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII));
    return socket;
  }

  private static String status(Socket socket) throws IOException {
    return new String(socket.getInputStream().readNBytes(12), US_ASCII).substring(9);
  }

  @Test
  void everyGroupIsThereOnceWithItsOwnFiguresZippedOrNot() throws Exception {
    createGroups();
    int[] topics =
        IntStream.range(0, 100).flatMap(n -> IntStream.generate(() -> n).limit(n)).toArray();
    pipeline(topics.length, i -> "XADD t%d * f v".formatted(topics[i]));
    List<String> expected =
        IntStream.range(0, GROUPS)
            .mapToObj(
                i ->
                    "sluice_group_lag_messages{group=\"g%d\",partition=\"0\",topic=\"t%d\"} %2$d.0"
                        .formatted(i, i % 100))
            .sorted()
            .toList();
    assertThat(lags(broker.get("/metrics").body()).stream().sorted().toList()).isEqualTo(expected);

    HttpResponse<byte[]> zipped = getTaking("deflate, gzip;q=0.5");
    assertThat(zipped.headers().firstValue("Content-Encoding")).hasValue("gzip");
    byte[] text = new GZIPInputStream(new ByteArrayInputStream(zipped.body())).readAllBytes();
    assertThat(lags(new String(text, UTF_8)).stream().sorted().toList()).isEqualTo(expected);
    assertThat(getTaking("gzip; q=0.0").headers().firstValue("Content-Encoding")).isEmpty();
  }

  private HttpResponse<byte[]> getTaking(String encodings) throws Exception {
    URI metrics = URI.create("http://127.0.0.1:" + broker.ports().http() + "/metrics");
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(metrics).header("Accept-Encoding", encodings).build(),
            HttpResponse.BodyHandlers.ofByteArray());
  }

  /** The first and the last topic get a message in one step, so only a scrape in slices differs. */
  @Test
  void theEngineWorksOnDuringAScrapeAndRenamesRepeatNoSeries() {
    createGroups();
    RespSocket redis = closeLater(broker.resp());
    // A slow sync can keep every step out of one scrape.
    assertThat(IntStream.range(0, 50).anyMatch(attempt -> seesAChangeMidway(redis))).isTrue();
  }

  private boolean seesAChangeMidway(RespSocket redis) {
    CompletableFuture<String> scrape =
        CompletableFuture.supplyAsync(() -> broker.get("/metrics").body());
    List<String> step =
        List.of(
            "MULTI",
            "XADD t0 * f v",
            "XADD t99 * f v",
            "RENAME t1 spare",
            "RENAME t98 t1",
            "RENAME spare t98",
            "EXEC");
    while (!scrape.isDone()) {
      step.forEach(redis::send);
      step.forEach(sent -> assertThat(redis.read()).doesNotStartWith("-"));
    }
    List<String> lengths =
        scrape.join().lines().filter(line -> line.startsWith("sluice_topic_messages")).toList();
    assertThat(lengths).map(line -> line.substring(0, line.indexOf(' '))).doesNotHaveDuplicates();
    return valueFor("t99", lengths) > valueFor("t0", lengths);
  }

  private static double valueFor(String topic, List<String> lines) {
    String line =
        lines.stream().filter(any -> any.contains('"' + topic + '"')).findAny().orElseThrow();
    return Double.parseDouble(line.substring(line.indexOf(' ')));
  }

  @Test
  void clientsThatDoNotReadLoseTheirTurnAndTheQueueHasAnEnd() throws IOException {
    createGroups();
    Socket stalled = ask();
    assertThat(status(stalled)).isEqualTo("200");
    assertThat(status(ask())).isEqualTo("200");
    pipeline(1, i -> "FLUSHALL");
    List<Socket> queued = new ArrayList<>();
    for (int i = 0; i < 70; i++) {
      queued.add(ask());
    }
    List<String> statuses = new ArrayList<>();
    for (Socket socket : queued) {
      statuses.add(status(socket));
    }
    assertThat(statuses).filteredOn("200"::equals).hasSize(64);
    assertThat(statuses).filteredOn("503"::equals).hasSize(6);
    assertThat(new String(stalled.getInputStream().readAllBytes(), US_ASCII))
        .doesNotEndWith("\r\n0\r\n\r\n");
  }

  @Test
  void partitionsWithNoGroupAreListedUpToALimit() {
    pipeline(10_005, i -> "XADD s%d * f v".formatted(i));
    pipeline(1, i -> "XGROUP CREATE newest g 0 MKSTREAM");
    String text = broker.get("/metrics").body();
    assertThat(text.lines().filter(line -> line.startsWith("sluice_topic_messages")).toList())
        .hasSize(10_001)
        .anyMatch(line -> line.contains("newest"));
    assertThat(broker.metric("scrape_omitted_partitions")).isEqualTo(5);
  }
}
