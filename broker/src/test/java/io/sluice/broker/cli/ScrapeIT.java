package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLConnection;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

/** Scrapes a broker that is full of groups, and prints what that costs other clients. */
class ScrapeIT extends ScratchFixture {
  private static final int GROUPS = Integer.getInteger("scrape.groups", 100_000);
  private static final int SCRAPES = Integer.getInteger("scrapes", 1);
  private static final String MEMORY = System.getProperty("memory", "384m");
  private static final int TOPICS = 1000;
  private static final String PAUSE = "sluice_scrape_longest_pause_seconds ";

  private record Scraped(long groups, long chars, double pauseSeconds) {}

  @Test
  void aScrapeFitsBesideTheGroups() {
    Broker.Ports ports =
        closeLater(new Program(directory, Launcher.serve("--memory " + MEMORY))).ready();
    RespSocket redis = closeLater(new RespSocket(ports.resp()));
    int groups = createGroups(redis);
    for (int round = 0; round < SCRAPES; round++) {
      long startNanos = System.nanoTime();
      CompletableFuture<Scraped> scrape = CompletableFuture.supplyAsync(() -> scrape(ports.http()));
      long slowestNanos = 0;
      while (!scrape.isDone()) {
        long sentNanos = System.nanoTime();
        assertThat(redis.call("PING")).isEqualTo("+PONG");
        slowestNanos = Math.max(slowestNanos, System.nanoTime() - sentNanos);
        Eventually.pause(1);
      }
      Scraped scraped = scrape.join();
      assertThat(scraped.groups).isEqualTo(groups);
      System.out.printf(
          "%d groups, %.1f MB of text in %.2f s. Longest slice %.1f ms, slowest PING %.1f ms%n",
          groups,
          scraped.chars / 1e6,
          (System.nanoTime() - startNanos) / 1e9,
          scraped.pauseSeconds * 1e3,
          slowestNanos / 1e6);
    }
  }

  /** Returns how many there was room for. */
  private static int createGroups(RespSocket redis) {
    int created = 0;
    for (int group = 0; group < GROUPS / TOPICS; group++) {
      for (int topic = 0; topic < TOPICS; topic++) {
        redis.send("XGROUP CREATE topic-%d group-%d 0 MKSTREAM".formatted(topic, group));
      }
      for (int topic = 0; topic < TOPICS; topic++) {
        created += redis.read().equals("+OK") ? 1 : 0;
      }
    }
    assertThat(created).isGreaterThan(GROUPS / 2);
    return created;
  }

  private static Scraped scrape(int port) {
    try {
      URLConnection http =
          URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openConnection();
      http.setRequestProperty("Accept-Encoding", "gzip");
      try (BufferedReader text =
          new BufferedReader(
              new InputStreamReader(new GZIPInputStream(http.getInputStream(), 1 << 16), UTF_8))) {
        long groups = 0;
        long chars = 0;
        double pauseSeconds = Double.NaN;
        for (String line; (line = text.readLine()) != null; chars += line.length() + 1) {
          groups += line.startsWith("sluice_group_lag_messages{") ? 1 : 0;
          if (line.startsWith(PAUSE)) {
            pauseSeconds = Double.parseDouble(line.substring(PAUSE.length()));
          }
        }
        return new Scraped(groups, chars, pauseSeconds);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
