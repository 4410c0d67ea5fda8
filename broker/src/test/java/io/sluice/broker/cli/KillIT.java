package io.sluice.broker.cli;

import static io.sluice.broker.cli.Program.SLUICE_JAR;
import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.ScratchFixture;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Kills the packaged broker while the SDKs are hard at work on it. */
class KillIT extends ScratchFixture {
  private static final int KILLS = 5;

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
