package io.sluice.broker.cli;

import io.sluice.broker.storage.Fsync;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** {@code sluice serve}. */
@Command(name = "serve", description = "Runs the broker.")
final class ServeCommand implements Callable<Integer> {
  private static final int MAX_PORT = 65_535;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where the data is kept. Default: ${DEFAULT-VALUE}.")
  Path dataDir = Path.of("data");

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description =
          "The most that the whole process takes, such as 512m or 1.5g."
              + " Default: nearly all of the container's memory, or else half of the machine's.")
  @Nullable String memory;

  @Option(
      names = "--fsync",
      paramLabel = "always|everysec",
      converter = FsyncName.class,
      description =
          "Whether each reply waits for the disk, or the disk is synced once a second, so that a"
              + " power cut may lose that second. Default: always.")
  Fsync fsync = Fsync.ALWAYS;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "The address that every port listens on. Default: ${DEFAULT-VALUE}.")
  String bind = "127.0.0.1";

  @Option(
      names = "--grpc-port",
      paramLabel = "PORT",
      description = "For the SDKs and other gRPC clients. Default: ${DEFAULT-VALUE}.")
  int grpcPort = 7400;

  @Option(
      names = "--resp-port",
      paramLabel = "PORT",
      description = "For Redis clients. Default: ${DEFAULT-VALUE}.")
  int respPort = 6379;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "For the console, /metrics, /health and /ready. Default: ${DEFAULT-VALUE}.")
  int httpPort = 7401;

  @Mixin final SecurityOptions security = new SecurityOptions();

  @Override
  public Integer call() {
    MemoryPlan plan = MemoryPlan.ofThisJvm(memory);
    Broker.Settings settings =
        new Broker.Settings(dataDir, host(), ports(), plan.dataLimitBytes(), fsync)
            .with(security.toSecurity());
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    Shutdown shutdown = new Shutdown();
    Consumer<Throwable> onFailed =
        cause -> {
          shutdown.noteFailure();
          failure.complete(cause);
        };
    Broker broker = shutdown.start(() -> Broker.start(settings, onFailed));

    Logger log = LoggerFactory.getLogger(Broker.class);
    log.info(plan.describe());
    if (fsync == Fsync.EVERYSEC) {
      log.info("With --fsync everysec, a power cut may lose the last second of what was confirmed");
    }
    if (settings.security().tls() == null && !Security.isLoopback(settings.host())) {
      log.warn("Without --tls-cert, passwords and messages cross the network unencrypted");
    }
    log.info(
        "Sluice is ready on {}: gRPC {}, RESP {}, HTTP {}. The data is in {}",
        settings.host(),
        broker.ports().grpc(),
        broker.ports().resp(),
        broker.ports().http(),
        dataDir.toAbsolutePath().normalize());
    log.error("The broker cannot go on. All that it confirmed is on disk.", failure.join());
    return 1;
  }

  private String host() {
    try {
      return InetAddress.getByName(bind).getHostAddress();
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("--bind " + bind + " is not a known address.", e);
    }
  }

  private Broker.Ports ports() {
    int[] chosen = IntStream.of(grpcPort, respPort, httpPort).filter(port -> port != 0).toArray();
    if (IntStream.of(chosen).anyMatch(port -> port < 0 || port > MAX_PORT)) {
      throw new IllegalArgumentException("A port must be from 1 to 65535, or 0 for any free one.");
    }
    // Vert.x would not refuse this: it would deal the connections out between the two.
    if (IntStream.of(chosen).distinct().count() < chosen.length) {
      throw new IllegalArgumentException("The gRPC, RESP and HTTP ports must differ.");
    }
    return new Broker.Ports(grpcPort, respPort, httpPort);
  }

  static final class FsyncName implements ITypeConverter<Fsync> {
    @Override
    public Fsync convert(String name) {
      return switch (name) {
        case "always" -> Fsync.ALWAYS;
        case "everysec" -> Fsync.EVERYSEC;
        default -> throw new TypeConversionException("'" + name + "' is not always or everysec");
      };
    }
  }
}
