package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.client.Policy;
import io.sluice.client.SluiceException.Reason;
import io.sluice.consumer.Delivery;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.Test;

class FlowPublisherTest extends ConsumingFixture {
  private static class Recorder implements Flow.Subscriber<Delivery<Message>> {
    final List<Delivery<Message>> deliveries = new CopyOnWriteArrayList<>();
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    Flow.Subscription subscription;

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription = given;
    }

    @Override
    public void onNext(Delivery<Message> delivery) {
      deliveries.add(delivery);
    }

    @Override
    public void onError(Throwable failure) {
      ended.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
      ended.complete(null);
    }
  }

  private Recorder subscribe(int concurrency, Recorder recorder) {
    consumer.subscription("t", "g").concurrency(concurrency).publisher().subscribe(recorder);
    return recorder;
  }

  private static void assertSettlesAt(Recorder recorder, String... values) {
    eventually(() -> assertThat(recorder.deliveries).hasSameSizeAs(values));
    pause(150);
    assertThat(recorder.deliveries)
        .map(each -> each.message().valueAsString())
        .containsExactly(values);
  }

  @Test
  void deliveriesFollowDemandAndWaitForTheirKey() {
    createGroup(QUICK_RETRIES);
    publishKeyed("a1", "a2", "b1", "c1");
    Recorder recorder = subscribe(8, new Recorder());
    assertSettlesAt(recorder);
    assertThat(group().pending()).isZero();

    recorder.subscription.request(2);
    assertSettlesAt(recorder, "a1", "b1");
    recorder.subscription.request(Long.MAX_VALUE);
    recorder.subscription.request(Long.MAX_VALUE);
    assertSettlesAt(recorder, "a1", "b1", "c1");
    recorder.deliveries.get(0).nack(Nack.retry("again"));
    assertSettlesAt(recorder, "a1", "b1", "c1", "a1");
    recorder.deliveries.forEach(Delivery::ack);
    assertSettlesAt(recorder, "a1", "b1", "c1", "a1", "a2");
    recorder.deliveries.forEach(Delivery::ack);

    consumer.close();
    recorder.ended.join();
    assertThat(group().pending()).isZero();
  }

  @Test
  void aSubscriberThatAsksForOneAtATimeGetsEverythingUntilItCancels() {
    publish(numbers(5000));
    Recorder recorder =
        subscribe(
            1,
            new Recorder() {
              @Override
              public void onNext(Delivery<Message> delivery) {
                note(delivery.message());
                delivery.ack();
                if (seen.size() == 4000) {
                  subscription.cancel();
                }
                subscription.request(1);
              }
            });
    recorder.subscription.request(1);

    eventually(() -> assertThat(seen()).isEqualTo(numbers(4000)));
    eventually(() -> assertThat(group().consumers()).isEmpty());
    assertThat(group().lag() + group().pending()).isEqualTo(1000);
    assertThat(recorder.ended).isNotDone();
  }

  @Test
  void aSubscriberThatThrowsIsCancelledAndItsMessageFails() {
    publish(numbers(1));
    Recorder recorder =
        subscribe(
            1,
            new Recorder() {
              @Override
              public void onNext(Delivery<Message> delivery) {
                note(delivery.message());
                throw new IllegalStateException("expected by the test");
              }
            });
    recorder.subscription.request(5);

    eventually(() -> assertThat(seen()).hasSize(1));
    eventually(() -> assertThat(group().consumers()).isEmpty());
    assertThat(pending().get(0).failures()).isEqualTo(1);
  }

  @Test
  void failuresAreSignalled() {
    createGroup(Policy.EMPTY);
    Recorder greedy = subscribe(1, new Recorder());
    greedy.subscription.request(0);
    assertThatThrownBy(greedy.ended::join).hasCauseInstanceOf(IllegalArgumentException.class);

    Recorder orphan = subscribe(1, new Recorder());
    orphan.subscription.request(1);
    publish(numbers(1));
    assertSettlesAt(orphan, "0");
    admin.deleteTopic("t").join();
    orphan.deliveries.get(0).ack();
    assertThat(failureOf(orphan.ended).reason()).isEqualTo(Reason.TOPIC_NOT_FOUND);

    consumer.close();
    Recorder late = subscribe(1, new Recorder());
    assertThat(late.subscription).isNotNull();
    assertThat(failureOf(late.ended).reason()).isEqualTo(Reason.CLOSED);
  }
}
