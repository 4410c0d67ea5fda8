package io.sluice.broker.importing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.importing.ImportReport.Outcome;
import io.sluice.broker.importing.ImportReport.Status;
import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.TestBroker;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;

/** A source, and a broker that keeps next to nothing in memory. */
abstract class ImportFixture extends BrokerFixture {
  RedisView source;
  RedisView sluice;
  int sourcePort;
  String pattern = "*";
  boolean quick;
  boolean seal;
  String origin;
  ImportProgress progress = text -> {};

  /** Starts the source, and returns its port. */
  abstract int startSource() throws Exception;

  @Override
  protected TestBroker newBroker(Path dataDir) {
    return TestBroker.cold(dataDir, 4096);
  }

  @BeforeEach
  void connect() throws Exception {
    sourcePort = startSource();
    source = closeLater(new RedisView(sourcePort));
    sluice = closeLater(new RedisView(broker.ports().resp()));
  }

  void restartBroker() {
    broker.restart();
    sluice = closeLater(new RedisView(broker.ports().resp()));
  }

  ImportReport runImport() {
    return runImport("redis://127.0.0.1:" + sourcePort);
  }

  ImportReport runImport(String url) {
    return runImport(new RedisSource(RedisAddress.parse(url), null));
  }

  ImportReport runImport(RedisSource from) {
    try (from;
        Target target = Target.builder(broker.url()).connect()) {
      return Importer.run(
          from, target, new Importer.Options(pattern, quick, seal, origin), progress);
    }
  }

  void importEqual(String... keys) {
    assertEqual(runImport(), keys);
  }

  void assertEqual(ImportReport report, String... keys) {
    assertThat(report.streams())
        .hasSize(keys.length)
        .allMatch(stream -> stream.status() == Status.EQUAL);
    for (String key : keys) {
      RedisView.assertAgree(source, sluice, key);
    }
  }

  void assertOutcome(String key, Status status, String words) {
    Outcome outcome =
        runImport().streams().stream()
            .filter(each -> each.key().equals(Name.of(key)))
            .findAny()
            .orElseThrow();
    assertThat(outcome.status()).as(outcome.detail()).isEqualTo(status);
    assertThat(outcome.detail()).contains(words);
  }

  /** Makes the stream with the IDs 1-0 to 5-0, of which the group g has the first two pending. */
  void fill(String key) {
    for (int i = 1; i <= 5; i++) {
      source.call("XADD", key, i + "-0", "n", i);
    }
    source.call("XGROUP", "CREATE", key, "g", 0);
    source.call("XREADGROUP", "GROUP", "g", "ann", "COUNT", 2, "STREAMS", key, ">");
  }

  /** Has something happen once, as the import begins a step. */
  void upon(String step, Runnable event) {
    AtomicBoolean done = new AtomicBoolean();
    progress =
        text -> {
          if (text.get().startsWith(step) && !done.getAndSet(true)) {
            event.run();
          }
        };
  }
}
