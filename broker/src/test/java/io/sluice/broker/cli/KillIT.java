package io.sluice.broker.cli;

import static io.sluice.broker.cli.Program.SLUICE_JAR;
import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Kills the packaged broker while clients are hard at work on it. */
class KillIT extends ScratchFixture {
  private static final int KILLS = 5;
  private static final int MIB = 1 << 20;
  private static final String CHECKPOINTS = "sluice_checkpoints_total";

  @Test
  void everyMessageIsStoredOnceAndHandledInOrder() {
    Program broker = serve(new Broker.Ports(0, 0, 0));
    Broker.Ports ports = broker.ready();
    String url = "sluice://127.0.0.1:" + ports.grpc();
    Producer producer = closeLater(Producer.builder(url).maxBufferBytes(1 << 20).connect());
    AtomicBoolean sending = new AtomicBoolean(true);
    CompletableFuture<Integer> sent =
        CompletableFuture.supplyAsync(() -> sendWhile(sending, producer));
    AtomicInteger expected = new AtomicInteger();
    AtomicInteger skips = new AtomicInteger();
    Subscription subscription =
        closeLater(Consumer.connect(url))
            .subscribe(
                "t",
                "g",
                message -> {
                  // A number may come again after a kill, but none may come before its turn.
                  int number = ByteBuffer.wrap(message.value()).getInt();
                  if (number > expected.get()) {
                    skips.incrementAndGet();
                  }
                  expected.compareAndSet(number, number + 1);
                });

    for (int kill = 0; kill < KILLS; kill++) {
      long before = subscription.acknowledged();
      eventually(() -> assertThat(subscription.acknowledged()).isGreaterThan(before + 2000));
      pause(17L * kill);
      broker.close();
      broker = serve(ports);
      broker.ready();
    }
    sending.set(false);

    int total = sent.join();
    Admin admin = closeLater(Admin.connect(url));
    assertThat(admin.describeTopic("t").join().messages()).isEqualTo(total);
    eventually(
        () ->
            assertThat(admin.describeGroup("t", "g").join())
                .extracting(GroupInfo::lag, GroupInfo::pending)
                .containsOnly(0L));
    assertThat(expected).hasValue(total);
    assertThat(skips).hasValue(0);
  }

  /**
   * {@code -Dkills=N} sets the rounds, and {@code -Dheap=SIZE} the broker's heap. {@code -Dseed=N}
   * repeats a run's choices, though not its threads' timing.
   */
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void allThatWasConfirmedUnderMixedLoadOutlivesEachKill() {
    int kills = Integer.getInteger("kills", 4);
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("KillIT: -Dseed=" + seed);
    Random random = new Random(seed);
    Program broker = serveForRound(new Broker.Ports(0, 0, 0), 0);
    Broker.Ports ports = broker.ready();
    MixedLoad load = closeLater(new MixedLoad(ports, random));
    long startMs = 500;
    long checkpoints = 0;
    long blockReads = 0;

    for (int kill = 1; kill <= kills; kill++) {
      try {
        load.runUntil(random.nextLong(10 * MIB, 60 * MIB));
        if (kill == kills && checkpoints == 0) {
          // Short rounds may each have ended before a checkpoint did.
          eventually(() -> assertThat(Metrics.of(ports).get(CHECKPOINTS)).isPositive());
        }
        Metrics metrics = Metrics.of(ports);
        checkpoints += metrics.get(CHECKPOINTS);
        blockReads += metrics.get("sluice_block_reads_total");
        pause(random.nextInt(100));
        load.kill(broker);
        if (kill % 4 == 2) {
          // Recovery is the last part of a start.
          broker = serveForRound(ports, kill);
          pause(random.nextLong(startMs / 2, startMs));
          broker.close();
        }
        long beganNanos = System.nanoTime();
        broker = serveForRound(ports, kill);
        broker.ready();
        startMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNanos);
        load.check();
        try (RespSocket client = new RespSocket(ports.resp())) {
          assertThat(client.call("CONFIG GET appendfsync")).contains(fsyncOfRound(kill));
        }
        System.out.printf(
            "KillIT: kill %d, up in %d ms; so far %s, %d checkpoints and %d block reads%n",
            kill, startMs, load, checkpoints, blockReads);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(
            "At kill %d with -Dseed=%d: %s%nThe broker said: %s"
                .formatted(kill, seed, e.getMessage(), broker.errors()),
            e);
      }
    }
    load.checkEveryMessage();
    load.requireAllKindsOfWork();
    assertThat(checkpoints).as("Checkpoints with -Dseed=%d", seed).isPositive();
    assertThat(blockReads).as("Blocks read from disk with -Dseed=%d", seed).isPositive();
  }

  /** Every other broker syncs lazily, which must lose nothing when only the process dies. */
  private static String fsyncOfRound(int round) {
    return round % 2 == 0 ? "always" : "everysec";
  }

  private Program serveForRound(Broker.Ports ports, int round) {
    ProcessBuilder serve = Program.serve(SLUICE_JAR, ports);
    String heap = "-Xmx" + System.getProperty("heap", "160m");
    serve
        .command()
        .addAll(1, List.of(heap, "-XX:+UseSerialGC", "-Xmn32m", "-XX:+ExitOnOutOfMemoryError"));
    serve.environment().put("SLUICE_FSYNC", fsyncOfRound(round));
    return closeLater(new Program(directory, serve));
  }

  private Program serve(Broker.Ports ports) {
    return closeLater(new Program(directory, Program.serve(SLUICE_JAR, ports)));
  }

  private static int sendWhile(AtomicBoolean sending, Producer producer) {
    int count = 0;
    for (CompletableFuture<?> last = null; sending.get() || last == null; count++) {
      last = producer.send("t", ByteBuffer.allocate(20).putInt(count).array());
    }
    producer.flush().join();
    return count;
  }
}
