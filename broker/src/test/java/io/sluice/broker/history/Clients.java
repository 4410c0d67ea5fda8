package io.sluice.broker.history;

import static io.sluice.broker.testing.Eventually.pause;

import io.sluice.broker.cli.Broker;
import io.sluice.broker.testing.Crowd;
import io.sluice.broker.testing.FaultyProxy;
import io.sluice.client.SluiceException;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** The producers and consumers of a run, each behind a proxy of its own. */
final class Clients implements AutoCloseable {
  /** It outlasts any run, so such a subscription is never excused by its deadline. */
  static final Duration LONG_DEADLINE = Duration.ofHours(12);

  /** Producers slow down while a group is this far behind. */
  private static final int MAX_BACKLOG = 400;

  final Map<String, FaultyProxy> proxies = new LinkedHashMap<>();
  private final Broker.Ports ports;
  private final Random random;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<CompletableFuture<?>> producing = new ArrayList<>();
  private final List<CompletableFuture<?>> consuming = new ArrayList<>();
  private final List<Subscription> subscriptions = new ArrayList<>();
  private final List<Runnable> closers = new ArrayList<>();
  private volatile boolean produces = true;
  private volatile boolean consumes = true;

  Clients(Broker.Ports ports, Random random) {
    this.ports = ports;
    this.random = random;
  }

  void addProducer(Senders senders, IntSupplier backlog) {
    String name = nextName("producer");
    Producer producer = Producer.connect(proxy(name, ports.grpc()).url());
    closers.add(producer::close);
    Random own = new Random(random.nextLong());
    Runnable step =
        () -> {
          senders.sendBurst(producer, name, own);
          pause(backlog.getAsInt() > MAX_BACKLOG ? 300 : own.nextInt(30));
        };
    producing.add(repeat(() -> produces, step));
  }

  void addSubscriber(Handlers handlers, Subscriber.Kind kind, Duration ackDeadline) {
    String name = nextName(kind.name().toLowerCase(Locale.ROOT));
    Handling.Source source =
        new Handling.Source(name, true, Clock.nowUs(), ackDeadline.toMillis() * 1000);
    subscriptions.add(
        Subscriber.start(consumer(name, ackDeadline), source, handlers, kind, threads));
  }

  void addFetcher(Handlers handlers) {
    addConsumer(fetcher("fetcher", handlers)::fetch);
  }

  void addClaimer(Handlers handlers) {
    addConsumer(nowAndThen(fetcher("claimer", handlers)::claim));
  }

  void addRedisWorker(Handlers handlers, IntSupplier partitions) {
    addConsumer(redisWorker("redis", handlers, partitions)::read);
  }

  void addRedisClaimer(Handlers handlers, IntSupplier partitions) {
    addConsumer(nowAndThen(redisWorker("redis-claimer", handlers, partitions)::claim));
  }

  /** Throws what has stopped a client, if anything has. */
  void requireRunning() {
    Stream.of(producing, consuming, subscriptions.stream().map(Subscription::stopped).toList())
        .flatMap(List::stream)
        .filter(CompletableFuture::isDone)
        .forEach(CompletableFuture::join);
  }

  void stopProducing() {
    produces = false;
    producing.forEach(CompletableFuture::join);
  }

  /** Returns once every handler has ended and is on record. */
  void stopConsuming() {
    consumes = false;
    consuming.forEach(CompletableFuture::join);
    subscriptions.forEach(Subscription::close);
  }

  @Override
  public void close() throws IOException {
    produces = false;
    consumes = false;
    // Each may wait for a broker that has failed.
    new Crowd().add(closers.size(), index -> closers.get(index).run()).join();
    threads.shutdown();
    for (FaultyProxy proxy : proxies.values()) {
      proxy.close();
    }
  }

  private Fetcher fetcher(String kind, Handlers handlers) {
    String name = nextName(kind);
    return new Fetcher(
        consumer(name, Handlers.ACK_DEADLINE), name, handlers, new Random(random.nextLong()));
  }

  private RedisWorker redisWorker(String kind, Handlers handlers, IntSupplier partitions) {
    String name = nextName(kind);
    int port = proxy(name, ports.resp()).port();
    RedisWorker worker =
        new RedisWorker(port, name, handlers, partitions, new Random(random.nextLong()));
    closers.add(worker::close);
    return worker;
  }

  private Consumer consumer(String name, Duration ackDeadline) {
    Consumer consumer =
        Consumer.builder(proxy(name, ports.grpc()).url())
            .name(name)
            .ackDeadline(ackDeadline)
            .connect();
    closers.add(consumer::close);
    return consumer;
  }

  private String nextName(String kind) {
    return kind + "-" + proxies.size();
  }

  private FaultyProxy proxy(String name, int port) {
    return proxies.computeIfAbsent(name, unused -> new FaultyProxy(port));
  }

  private Runnable nowAndThen(Runnable step) {
    Random own = new Random(random.nextLong());
    return () -> {
      pause(own.nextInt(100, 700));
      step.run();
    };
  }

  private void addConsumer(Runnable step) {
    consuming.add(repeat(() -> consumes, step));
  }

  private CompletableFuture<?> repeat(BooleanSupplier goesOn, Runnable step) {
    return CompletableFuture.runAsync(
        () -> {
          while (goesOn.getAsBoolean()) {
            try {
              step.run();
            } catch (RuntimeException e) {
              if (!isLostConnection(e)) {
                throw e;
              }
              pause(30);
            }
          }
        },
        threads);
  }

  private static boolean isLostConnection(RuntimeException failure) {
    return failure instanceof UncheckedIOException
        || (failure.getCause() instanceof SluiceException cause
            && cause.reason() == SluiceException.Reason.UNAVAILABLE);
  }
}
