package io.sluice.broker.resp;

import static io.sluice.broker.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.RespSocket;
import io.sluice.client.Admin;
import io.sluice.client.TopicInfo;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a Redis client does reaches gRPC clients, and the other way round. */
class BothPortsTest extends RespFixture {
  @Test
  void theUrlChoosesTheDatabase() {
    Producer producer = closeLater(Producer.connect(broker.url() + "/5"));
    producer.send("t", "five".getBytes(UTF_8)).join();
    run("XADD t * value zero");

    assertThat(run("SELECT 5", "XRANGE t - +")).contains("five").doesNotContain("zero");
    assertThat(
            closeLater(Consumer.connect(broker.url() + "/5"))
                .fetch("t", "g", 9, Duration.ZERO)
                .join())
        .map(Message::valueAsString)
        .containsExactly("five");
    assertThat(closeLater(Admin.connect(broker.url() + "/5")).listTopics().join())
        .map(TopicInfo::name)
        .containsExactly("t");
    assertThat(closeLater(Admin.connect(broker.url() + "/6")).listTopics().join()).isEmpty();
  }

  @Test
  void aPublishWakesRedisReadersOfItsDatabaseAlone() {
    run("XGROUP CREATE t g $ MKSTREAM");
    RespSocket follower = blocked("XREAD BLOCK 0 STREAMS t $");
    RespSocket worker = blocked("XREADGROUP GROUP g c BLOCK 0 STREAMS t >");

    closeLater(Producer.connect(broker.url() + "/1")).send("t", "other".getBytes(UTF_8)).join();
    closeLater(Producer.connect(broker.url())).send("t", "mine".getBytes(UTF_8)).join();
    assertThat(follower.read()).contains("mine").doesNotContain("other");
    assertThat(worker.read()).contains("mine").doesNotContain("other");
  }

  @Test
  void aPublishBreaksAWatch() {
    run("WATCH t");
    closeLater(Producer.connect(broker.url())).send("t", new byte[1]).join();
    assertThat(run("MULTI", "DEL t", "EXEC")).isEqualTo("nil[]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEL t", "RENAME t u", "FLUSHALL", "PEXPIRE t 20"})
  void aWaitingFetchHearsThatItsTopicHasGone(String command) {
    CompletableFuture<?> fetch =
        closeLater(Consumer.connect(broker.url())).fetch("t", "g", 1, Duration.ofSeconds(20));
    eventually(() -> assertThat(run("EXISTS t")).isEqualTo(":1"));

    run(command);
    assertThatThrownBy(fetch::join).hasMessageContaining("There is no topic 't'");
  }

  @Test
  void aSubscriptionGivesBackWhatItHeldInARenamedOrCopiedStream() throws InterruptedException {
    run("XADD t 1-1 value v");
    CountDownLatch handling = new CountDownLatch(1);
    CountDownLatch done = new CountDownLatch(1);
    Consumer consumer = closeLater(Consumer.connect(broker.url()));
    Subscription subscription =
        consumer.subscribe(
            "t",
            "g",
            message -> {
              handling.countDown();
              done.await();
            });
    assertThat(handling.await(30, TimeUnit.SECONDS)).isTrue();

    run("COPY t copy", "RENAME t moved");
    for (String topic : List.of("copy", "moved")) {
      assertThat(consumer.fetch(topic, "g", 9, Duration.ofSeconds(20)).join())
          .map(Message::attempt)
          .containsExactly(2L);
    }
    done.countDown();
    assertThatThrownBy(subscription.stopped()::join).hasMessageContaining("There is no topic 't'");
  }
}
