package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.MessageId;
import io.sluice.consumer.Message;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class MovedKeyTest extends SdkFixture {
  @Test
  void aKeyThatMovesToANewPartitionStillWaitsForItsRunningHandler() {
    List<String> started = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> mayEnd = new CompletableFuture<>();
    MessageId first = producer.send("t", "k", bytes("first")).join();
    consumer
        .subscription("t", "g")
        .concurrency(2)
        .subscribe(
            message -> {
              started.add(message.valueAsString());
              if (message.id().equals(first)) {
                mayEnd.join();
              }
            });
    try {
      eventually(() -> assertThat(started).containsExactly("first"));
      Message claimed = consumer.claim("t", "g", first, Duration.ZERO).join().orElseThrow();
      consumer.ack(claimed).join();
      admin.setPartitions("t", 7).join();
      assertThat(producer.send("t", "k", bytes("second")).join().partition()).isPositive();
      pause(300);
      assertThat(started).containsExactly("first");
    } finally {
      mayEnd.complete(null);
    }
    eventually(() -> assertThat(started).containsExactly("first", "second"));
  }
}
