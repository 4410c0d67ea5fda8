package io.sluice.broker.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.cli.Broker;
import io.sluice.broker.cli.Security;
import io.sluice.broker.storage.Fsync;
import io.sluice.broker.storage.StorageLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongFunction;

/** A whole broker in the test's JVM, on free loopback ports. */
public final class TestBroker implements AutoCloseable {
  private final Path dataDir;
  private final long memoryLimitBytes;
  private final LongFunction<StorageLimits> storageLimits;
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private Broker.Ports ports = new Broker.Ports(0, 0, 0);
  private Security security = Security.DEFAULT;
  private Broker broker;

  public TestBroker(Path dataDir) {
    this(dataDir, 1L << 30);
  }

  public TestBroker(Path dataDir, long memoryLimitBytes) {
    this(dataDir, memoryLimitBytes, diskBytes -> StorageLimits.of(memoryLimitBytes, diskBytes));
  }

  /** Returns a broker that moves each node to disk as soon as it is full, and caches none. */
  public static TestBroker cold(Path dataDir, int blockBytes) {
    return cold(dataDir, blockBytes, 1 << 20);
  }

  /** The same, with a limit on what one operation may have loaded. */
  public static TestBroker cold(Path dataDir, int blockBytes, long loadBytes) {
    StorageLimits limits =
        new StorageLimits(blockBytes, 1 << 20, 1 << 18, 0, 0, 0, loadBytes, 1 << 20, 1 << 20);
    return new TestBroker(dataDir, 1L << 30, diskBytes -> limits);
  }

  public TestBroker(
      Path dataDir, long memoryLimitBytes, LongFunction<StorageLimits> storageLimits) {
    this.storageLimits = storageLimits;
    this.dataDir = dataDir;
    this.memoryLimitBytes = memoryLimitBytes;
    start();
  }

  /** Starts it again, on the same ports. */
  public void start() {
    broker =
        Broker.start(
            new Broker.Settings(
                dataDir,
                "127.0.0.1",
                ports,
                memoryLimitBytes,
                Fsync.ALWAYS,
                storageLimits,
                security),
            failures::add);
    ports = broker.ports();
  }

  public void stop() {
    broker.close();
  }

  public void restart() {
    stop();
    start();
  }

  public TestBroker restartWith(Security chosen) {
    security = chosen;
    restart();
    return this;
  }

  public Broker.Ports ports() {
    return ports;
  }

  public String url() {
    return "sluice://127.0.0.1:" + ports.grpc();
  }

  public RespSocket resp() {
    return new RespSocket(ports.resp());
  }

  /** Returns the value of a metric that has no labels. */
  public double metric(String name) {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith("sluice_" + name + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(' '))))
        .findFirst()
        .orElseThrow();
  }

  public HttpResponse<String> get(String path) {
    return get(ports.http(), path);
  }

  public static HttpResponse<String> get(int port, String path) {
    return get(HttpClient.newHttpClient(), port, path);
  }

  public static HttpResponse<String> get(HttpClient client, int port, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build();
    try {
      return client.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    stop();
    assertThat(failures).as("failures of the engine").isEmpty();
  }
}
