package io.sluice.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.consumer.Consumer;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class EmbeddedSluiceTest {
  @Test
  void clientsAndMessagesOutliveARestart() throws IOException {
    try (var sluice = EmbeddedSluice.start();
        var producer = Producer.connect(sluice.url());
        var consumer = Consumer.connect(sluice.url())) {
      producer.send("orders", "one".getBytes(UTF_8)).join();
      sluice.stop();
      assertThatThrownBy(() -> Redis.call(sluice.redisPort(), "PING"))
          .isInstanceOf(ConnectException.class);
      sluice.restart();
      producer.send("orders", "two".getBytes(UTF_8)).join();
      assertThat(Redis.call(sluice.redisPort(), "XLEN orders")).isEqualTo(":2");
      assertThat(consumer.fetch("orders", "billing", 10, Duration.ZERO).join())
          .map(message -> new String(message.value(), UTF_8))
          .containsExactly("one", "two");
    }
  }

  @Test
  void twoBrokersShareNothing() throws IOException {
    try (var one = EmbeddedSluice.start();
        var other = EmbeddedSluice.start()) {
      Redis.call(one.redisPort(), "XADD t * value v");
      assertThat(Redis.call(one.redisPort(), "XLEN t")).isEqualTo(":1");
      assertThat(Redis.call(other.redisPort(), "XLEN t")).isEqualTo(":0");
    }
  }

  @Test
  void closingLeavesNoFileOrThread() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    EmbeddedSluice sluice = EmbeddedSluice.start();
    Redis.call(sluice.redisPort(), "XADD t * value v");
    sluice.restart();
    Redis.call(sluice.httpPort(), "GET /metrics HTTP/1.0\r\n");
    sluice.close();
    sluice.close();
    assertThat(sluice.directory()).doesNotExist();
    assertThatThrownBy(sluice::restart).hasMessageContaining("closed");

    Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
    started.removeAll(before);
    // The JDK keeps this one for the whole JVM, from the first timeout that anything sets.
    started.removeIf(thread -> thread.getName().matches("(?i).*DelayScheduler"));
    for (Thread thread : started) {
      thread.join(5000);
    }
    assertThat(started).noneMatch(Thread::isAlive);
  }
}
