package io.sluice.bench;

import io.sluice.client.Admin;
import io.sluice.client.MessageId;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The cycle through Sluice's public SDKs, with a future for every message. */
final class SluiceCycle implements CycleContender {
  @Override
  public String name() {
    return SluiceServer.NAME;
  }

  @Override
  public String settings() {
    return "bin/sluice serve, Producer.send and Consumer.subscribe, all with their defaults";
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws IOException {
    return SluiceServer.start(workspace, dataDirectory, port, SluiceServer.ANY_PORT);
  }

  @Override
  public Map<String, Double> counters(ChildProcess server)
      throws IOException, InterruptedException {
    SluiceMetrics metrics = SluiceMetrics.read(server);
    return Map.of(
        "checkpoints", metrics.get(SluiceMetrics.CHECKPOINTS),
        "segmentBytesWritten", metrics.get(SluiceMetrics.SEGMENT_WRITTEN_BYTES));
  }

  @Override
  public Clients open(int port, String topic, Arrivals arrivals) {
    return new SdkClients(SluiceServer.url(port), topic, arrivals);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callbacks get the outcomes.
  private static final class SdkClients implements Clients {
    private final String url;
    private final String topic;
    private final Producer producer;
    private final Consumer consumer;
    private final Subscription subscription;
    private final AtomicLong publishes = new AtomicLong();
    private final BiConsumer<MessageId, @Nullable Throwable> onPublished;

    SdkClients(String url, String topic, Arrivals arrivals) {
      this.url = url;
      this.topic = topic;
      producer = Producer.connect(url);
      consumer = Consumer.connect(url);
      subscription = consumer.subscribe(topic, "g", message -> arrivals.record(message.value()));
      subscription
          .stopped()
          .exceptionally(
              failure -> {
                arrivals.fail(failure);
                return null;
              });
      onPublished =
          (id, failure) -> {
            if (failure == null) {
              publishes.incrementAndGet();
            } else {
              arrivals.fail(failure);
            }
          };
    }

    @Override
    public void send(byte[] value) {
      producer.send(topic, value).whenComplete(onPublished);
    }

    @Override
    public void flush() {
      producer.flush().join();
    }

    @Override
    public long confirmedPublishes() {
      return publishes.get();
    }

    @Override
    public long confirmedAcks() {
      return subscription.acknowledged();
    }

    @Override
    public void closeAndDelete() {
      consumer.close();
      producer.close();
      try (Admin admin = Admin.connect(url)) {
        admin.deleteTopic(topic).join();
      }
    }
  }
}
