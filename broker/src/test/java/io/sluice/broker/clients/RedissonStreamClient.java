package io.sluice.broker.clients;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.redisson.Redisson;
import org.redisson.api.BatchOptions;
import org.redisson.api.BatchOptions.ExecutionMode;
import org.redisson.api.RBatch;
import org.redisson.api.RFuture;
import org.redisson.api.RStream;
import org.redisson.api.RStreamAsync;
import org.redisson.api.RedissonClient;
import org.redisson.api.stream.PendingResult;
import org.redisson.api.stream.StreamAddArgs;
import org.redisson.api.stream.StreamCreateGroupArgs;
import org.redisson.api.stream.StreamInfo;
import org.redisson.api.stream.StreamMessageId;
import org.redisson.api.stream.StreamPendingRangeArgs;
import org.redisson.api.stream.StreamReadGroupArgs;
import org.redisson.config.Config;
import org.redisson.config.Protocol;

/** Redisson, with its pool of connections and its binary codec for fields and values. */
final class RedissonStreamClient implements StreamClient {
  private final RedissonClient redisson;
  final RStream<String, String> stream;

  RedissonStreamClient(ClientSettings settings) {
    Config config = new Config();
    if (settings.respVersion() == 3) {
      config.setProtocol(Protocol.RESP3);
    }
    config
        .useSingleServer()
        .setAddress("redis://" + ClientSettings.HOST + ":" + settings.port())
        .setDatabase(settings.database())
        .setClientName(settings.clientName());
    redisson = Redisson.create(config);
    stream = redisson.getStream(STREAM);
  }

  @Override
  public void createGroup() {
    stream.createGroup(StreamCreateGroupArgs.name(GROUP).makeStream());
  }

  @Override
  public String publish(String body) {
    return stream.add(StreamAddArgs.entry(FIELD, body)).toString();
  }

  @Override
  public List<String> publishInPipeline(List<String> bodies) {
    return publishBatch(ExecutionMode.IN_MEMORY, bodies);
  }

  @Override
  public List<String> publishInTransaction(List<String> bodies) {
    return publishBatch(ExecutionMode.IN_MEMORY_ATOMIC, bodies);
  }

  private List<String> publishBatch(ExecutionMode mode, List<String> bodies) {
    RBatch batch = redisson.createBatch(BatchOptions.defaults().executionMode(mode));
    RStreamAsync<String, String> queue = batch.getStream(STREAM);
    List<RFuture<StreamMessageId>> ids =
        bodies.stream().map(body -> queue.addAsync(StreamAddArgs.entry(FIELD, body))).toList();
    batch.execute();
    return ids.stream().map(id -> id.toCompletableFuture().join().toString()).toList();
  }

  @Override
  public List<Message> read(String consumer, Duration timeout) {
    StreamReadGroupArgs batch =
        StreamReadGroupArgs.neverDelivered().count(BATCH_SIZE).timeout(timeout);
    return messages(stream.readGroup(GROUP, consumer, batch));
  }

  @Override
  public long ack(String id) {
    int dash = id.indexOf('-');
    return stream.ack(
        GROUP,
        new StreamMessageId(
            Long.parseLong(id.substring(0, dash)), Long.parseLong(id.substring(dash + 1))));
  }

  @Override
  public List<Message> claim(String consumer, Duration minIdle) {
    return messages(
        stream
            .autoClaim(
                GROUP, consumer, minIdle.toMillis(), MILLISECONDS, StreamMessageId.MIN, BATCH_SIZE)
            .getMessages());
  }

  @Override
  public StreamFacts stream() {
    StreamInfo<String, String> info = stream.getInfo();
    return new StreamFacts(
        info.getLength(),
        info.getGroups(),
        info.getLastGeneratedId().toString(),
        message(info.getFirstEntry().getId(), info.getFirstEntry().getData()),
        message(info.getLastEntry().getId(), info.getLastEntry().getData()));
  }

  @Override
  public List<GroupFacts> groups() {
    return stream.listGroups().stream()
        .map(
            group ->
                new GroupFacts(
                    group.getName(),
                    group.getConsumers(),
                    group.getPending(),
                    group.getLastDeliveredId().toString()))
        .toList();
  }

  @Override
  public List<ConsumerFacts> consumers() {
    return stream.listConsumers(GROUP).stream()
        .map(info -> new ConsumerFacts(info.getName(), info.getPending(), info.getIdleTime()))
        .toList();
  }

  @Override
  public PendingTotals pendingTotals() {
    PendingResult summary = stream.getPendingInfo(GROUP);
    return new PendingTotals(
        summary.getTotal(),
        summary.getLowestId().toString(),
        summary.getHighestId().toString(),
        summary.getConsumerNames());
  }

  @Override
  public List<Delivery> pending() {
    StreamPendingRangeArgs batch =
        StreamPendingRangeArgs.groupName(GROUP)
            .startId(StreamMessageId.MIN)
            .endId(StreamMessageId.MAX)
            .count(BATCH_SIZE);
    return stream.listPending(batch).stream()
        .map(
            entry ->
                new Delivery(
                    entry.getId().toString(),
                    entry.getConsumerName(),
                    entry.getDeliveryCount(),
                    entry.getIdleTime()))
        .toList();
  }

  @Override
  public void close() {
    redisson.shutdown();
  }

  private static List<Message> messages(Map<StreamMessageId, Map<String, String>> entries) {
    return entries.entrySet().stream()
        .map(entry -> message(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static Message message(StreamMessageId id, Map<String, String> fields) {
    return new Message(id.toString(), fields.get(FIELD));
  }
}
