package io.sluice.broker.cli;

import io.sluice.broker.access.Logins;
import io.sluice.broker.access.TlsRenewal;
import io.sluice.broker.access.UserChanges;
import io.sluice.broker.engine.BufferLimits;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.engine.Port;
import io.sluice.broker.engine.VertxLoop;
import io.sluice.broker.grpc.GrpcPort;
import io.sluice.broker.http.HttpPort;
import io.sluice.broker.resp.RespPort;
import io.sluice.broker.storage.DataDirectory;
import io.sluice.broker.storage.FileStorage;
import io.sluice.broker.storage.Fsync;
import io.sluice.broker.storage.Host;
import io.sluice.broker.storage.StorageLimits;
import io.sluice.broker.user.PasswordHash;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker: the data directory, the engine and the three ports, on one event loop. */
public final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private static final long STEP_TIMEOUT_SECONDS = 30;

  /** Port numbers. Asking for 0 gets any free one. */
  public record Ports(int grpc, int resp, int http) {}

  /**
   * How to run.
   *
   * @param memoryLimitBytes the size of the data at which publishes are refused
   * @param storageLimits gives the limits for a disk of a size
   */
  public record Settings(
      Path dataDir,
      String host,
      Ports ports,
      long memoryLimitBytes,
      Fsync fsync,
      LongFunction<StorageLimits> storageLimits,
      Security security) {
    public Settings(
        Path dataDir,
        String host,
        Ports ports,
        long memoryLimitBytes,
        Fsync fsync,
        LongFunction<StorageLimits> storageLimits) {
      this(dataDir, host, ports, memoryLimitBytes, fsync, storageLimits, Security.DEFAULT);
    }

    public Settings(Path dataDir, String host, Ports ports, long memoryLimitBytes, Fsync fsync) {
      this(
          dataDir,
          host,
          ports,
          memoryLimitBytes,
          fsync,
          diskBytes -> StorageLimits.of(memoryLimitBytes, diskBytes));
    }

    public Settings with(Security chosen) {
      return new Settings(dataDir, host, ports, memoryLimitBytes, fsync, storageLimits, chosen);
    }
  }

  /** What has been started, the latest first, which is the order to stop in. */
  private final Deque<Closeable> started = new ArrayDeque<>();

  private final List<Port> listening = new ArrayList<>();
  private Ports ports = new Ports(0, 0, 0);

  private Broker() {}

  /**
   * Recovers the data and starts listening.
   *
   * @param onFailed hears that the broker has stopped confirming anything, and must be restarted
   */
  public static Broker start(Settings settings, Consumer<Throwable> onFailed) {
    Broker broker = new Broker();
    try {
      broker.open(settings, onFailed);
      return broker;
    } catch (IOException e) {
      broker.close();
      throw Failure.to("use the data directory " + settings.dataDir(), e);
    } catch (RuntimeException e) {
      broker.close();
      throw e;
    }
  }

  private void open(Settings settings, Consumer<Throwable> onFailed) throws IOException {
    Security security = settings.security();
    // Before a directory is made for nothing. One that exists may turn out to have users.
    security.requireLoginsFor(settings.host(), Files.exists(settings.dataDir()));
    TlsRenewal tls = security.tls() == null ? null : new TlsRenewal(security.tls());
    DataDirectory directory = DataDirectory.open(settings.dataDir());
    started.push(directory);
    Vertx vertx = Vertx.vertx(vertxOptions());
    started.push(() -> await(vertx.close()));
    Context context = vertx.getOrCreateContext();
    Loop loop = new VertxLoop(context);
    StorageLimits limits = settings.storageLimits().apply(directory.diskBytes());
    FileStorage storage = new FileStorage(directory, limits, settings.fsync(), loop, Host.real());
    started.push(storage);
    long memoryBytes = settings.memoryLimitBytes();
    Engine engine =
        new Engine(
            loop, storage, memoryBytes, BufferLimits.beside(memoryBytes, tls != null), onFailed);
    engine.recover();
    // Closing the ports makes subscriptions give back their messages, which is worth committing.
    started.push(() -> onLoop(loop, () -> stop(engine)));
    // All at once, so that none goes on taking work while another waits for its clients to read.
    started.push(
        () -> onLoop(loop, () -> Future.join(listening.stream().map(Port::close).toList())));

    security.requireLoginsFor(settings.host(), onLoop(loop, () -> setUpUsers(engine, security)));
    openPorts(vertx, engine, settings, tls == null ? null : tls.first());
    if (tls != null) {
      loop.execute(() -> tls.watch(vertx, List.copyOf(listening)));
    }
  }

  /** Yields whether there are any. */
  private static Future<Boolean> setUpUsers(Engine engine, Security security) {
    PasswordHash password = security.adminPassword();
    if (password != null) {
      engine.run(() -> new UserChanges(engine.state()).resetFirstAdmin(password));
    }
    return Future.succeededFuture(!engine.state().users().isEmpty());
  }

  private void openPorts(
      Vertx vertx, Engine engine, Settings settings, @Nullable ServerSSLOptions tls) {
    Loop loop = engine.loop();
    Logins logins = new Logins(vertx, engine);
    GrpcPort grpc = make(loop, () -> new GrpcPort(vertx, engine, logins, tls));
    RespPort resp = make(loop, () -> new RespPort(vertx, engine, logins, tls));
    List<String> httpHosts = settings.security().httpHosts();
    HttpPort http =
        make(loop, () -> new HttpPort(vertx, engine, logins, tls, grpc.jsonApi(), httpHosts));
    String host = settings.host();
    Ports wanted = settings.ports();
    ports =
        new Ports(
            listen(loop, "gRPC", host, wanted.grpc(), grpc),
            listen(loop, "RESP", host, wanted.resp(), resp),
            listen(loop, "HTTP", host, wanted.http(), http));
  }

  private static <P extends Port> P make(Loop loop, Supplier<P> newPort) {
    return onLoop(loop, () -> Future.succeededFuture(newPort.get()));
  }

  private static VertxOptions vertxOptions() {
    return new VertxOptions()
        .setEventLoopPoolSize(1)
        .setFileSystemOptions(
            new FileSystemOptions()
                .setClassPathResolvingEnabled(false)
                .setFileCachingEnabled(false));
  }

  private int listen(Loop loop, String name, String host, int number, Port port) {
    try {
      listening.add(port);
      return onLoop(loop, () -> port.listen(host, number));
    } catch (CompletionException e) {
      // Netty puts the name of the system call in front of the reason.
      String reason = String.valueOf(e.getCause()).replaceFirst(".*: ", "");
      throw new Failure(
          "Cannot listen for %s on %s:%d: %s. Choose another port with --%s-port."
              .formatted(name, host, number, reason, name.toLowerCase(Locale.ROOT)),
          e);
    }
  }

  private static Future<Void> stop(Engine engine) {
    Promise<Void> stopped = Promise.promise();
    engine.stopWhenDurable(stopped::complete);
    return stopped.future();
  }

  private static <T> T onLoop(Loop loop, Supplier<Future<T>> step) {
    Promise<T> result = Promise.promise();
    loop.execute(() -> Future.succeededFuture().compose(ignored -> step.get()).onComplete(result));
    return await(result.future());
  }

  private static <T> T await(Future<T> future) {
    return future
        .toCompletionStage()
        .toCompletableFuture()
        .orTimeout(STEP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  /** Returns the ports that it listens on. */
  public Ports ports() {
    return ports;
  }

  /** Stops. Everything that was confirmed is on disk already. */
  @Override
  public synchronized void close() {
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (IOException | CompletionException e) {
        LOG.warn("A part of the broker did not stop cleanly", e);
      }
    }
  }
}
