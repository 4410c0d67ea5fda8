package io.sluice.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import org.jspecify.annotations.Nullable;

/** The cycle through a Kafka share group, which like Sluice acks each message by itself. */
final class KafkaShareCycle implements CycleContender {
  private static final int PARTITIONS = 4;
  private static final int MESSAGES_PER_PARTITION_TURN = 8000;
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(5);

  private static final Map<String, String> PRODUCER =
      Map.of("acks", "all", "batch.size", "1000000", "linger.ms", "5", "send.buffer.bytes", "-1");

  /** The last ack queues behind a waiting fetch, so a long wait would be added to each round. */
  private static final Map<String, String> CONSUMER =
      Map.of(
          "share.acknowledgement.mode",
          "explicit",
          "max.poll.records",
          "10000",
          "fetch.max.wait.ms",
          "10",
          "receive.buffer.bytes",
          "-1");

  @Override
  public String name() {
    return "kafka-share";
  }

  @Override
  public String settings() {
    return "Kafka %s, partitions %d, server %s %s, producer %s, consumer %s"
        .formatted(
            AppInfoParser.getVersion(),
            PARTITIONS,
            KafkaServer.JVM_FLAGS,
            KafkaServer.TUNING,
            new TreeMap<>(PRODUCER),
            new TreeMap<>(CONSUMER));
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws Exception {
    return KafkaServer.start(workspace, dataDirectory, port);
  }

  @Override
  public Clients open(int port, String topic, Arrivals arrivals) throws Exception {
    Admin admin = Admin.create(config(port, Map.of()));
    admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1))).all().get();
    ConfigResource group = new ConfigResource(ConfigResource.Type.GROUP, topic);
    AlterConfigOp fromStart =
        new AlterConfigOp(
            new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
    admin.incrementalAlterConfigs(Map.of(group, List.of(fromStart))).all().get();
    return new ShareClients(admin, port, topic, arrivals);
  }

  private static Map<String, Object> config(int port, Map<String, String> settings) {
    Map<String, Object> config = new HashMap<>(settings);
    config.put("bootstrap.servers", Loopback.HOST + ":" + port);
    config.put("enable.metrics.push", "false");
    return config;
  }

  private static final class ShareClients implements Clients {
    private final Admin admin;
    private final String topic;
    private final Arrivals arrivals;
    private final KafkaProducer<byte[], byte[]> producer;
    private final KafkaShareConsumer<byte[], byte[]> consumer;
    private final AtomicLong publishes = new AtomicLong();
    private final AtomicLong acks = new AtomicLong();
    private final Callback onPublished;
    private final PollLoop polling;
    private int sent;

    ShareClients(Admin admin, int port, String topic, Arrivals arrivals) {
      this.admin = admin;
      this.topic = topic;
      this.arrivals = arrivals;
      onPublished = (metadata, failure) -> count(publishes, 1, failure);
      producer =
          new KafkaProducer<>(
              config(port, PRODUCER), new ByteArraySerializer(), new ByteArraySerializer());
      Map<String, Object> consumerConfig = config(port, CONSUMER);
      consumerConfig.put("group.id", topic);
      consumer =
          new KafkaShareConsumer<>(
              consumerConfig, new ByteArrayDeserializer(), new ByteArrayDeserializer());
      consumer.setAcknowledgementCommitCallback(
          (offsets, failure) ->
              count(acks, offsets.values().stream().mapToInt(Set::size).sum(), failure));
      consumer.subscribe(List.of(topic));
      polling = new PollLoop(this::poll, arrivals);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    public void send(byte[] value) {
      producer.send(new ProducerRecord<>(topic, nextPartition(), null, value), onPublished);
    }

    @Override
    public void flush() {
      producer.flush();
    }

    @Override
    public long confirmedPublishes() {
      return publishes.get();
    }

    @Override
    public long confirmedAcks() {
      return acks.get();
    }

    @Override
    public void closeAndDelete() throws Exception {
      polling.stop();
      consumer.close();
      producer.close();
      admin.deleteTopics(List.of(topic)).all().get();
      admin.close();
    }

    /**
     * The first messages visit every partition, so priming sets them all up. Then turns fill
     * batches.
     */
    private int nextPartition() {
      int turn = sent < PARTITIONS ? sent : sent / MESSAGES_PER_PARTITION_TURN;
      sent++;
      return turn % PARTITIONS;
    }

    /**
     * There is no commit call: the acks travel with the next fetch, and the callback confirms them.
     */
    private void poll() {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL_TIMEOUT);
      for (ConsumerRecord<byte[], byte[]> record : records) {
        arrivals.record(record.value());
        consumer.acknowledge(record);
      }
    }

    private void count(AtomicLong confirmed, int messages, @Nullable Exception failure) {
      if (failure == null) {
        confirmed.addAndGet(messages);
      } else {
        arrivals.fail(failure);
      }
    }
  }
}
