package io.sluice.broker.clients;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.AbstractTransaction;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.PipeliningBase;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Response;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.XAutoClaimParams;
import redis.clients.jedis.params.XPendingParams;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.resps.StreamEntry;
import redis.clients.jedis.resps.StreamInfo;
import redis.clients.jedis.resps.StreamPendingSummary;

/** Jedis, through its pooled client. */
final class JedisStreamClient implements StreamClient {
  final RedisClient redis;

  JedisStreamClient(ClientSettings settings) {
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder()
            .database(settings.database())
            .clientName(settings.clientName());
    if (settings.respVersion() == 2) {
      config.resp2();
    }
    redis =
        RedisClient.builder()
            .hostAndPort(ClientSettings.HOST, settings.port())
            .clientConfig(config.build())
            .build();
  }

  @Override
  public void createGroup() {
    redis.xgroupCreate(STREAM, GROUP, StreamEntryID.XGROUP_LAST_ENTRY, true);
  }

  @Override
  public String publish(String body) {
    return redis.xadd(STREAM, StreamEntryID.NEW_ENTRY, Map.of(FIELD, body)).toString();
  }

  @Override
  public List<String> publishInPipeline(List<String> bodies) {
    try (Pipeline pipeline = redis.pipelined()) {
      List<Response<StreamEntryID>> ids = enqueue(pipeline, bodies);
      pipeline.sync();
      return ids.stream().map(id -> id.get().toString()).toList();
    }
  }

  @Override
  public List<String> publishInTransaction(List<String> bodies) {
    try (AbstractTransaction transaction = redis.multi()) {
      enqueue(transaction, bodies);
      return transaction.exec().stream().map(Object::toString).toList();
    }
  }

  static List<Response<StreamEntryID>> enqueue(PipeliningBase queue, List<String> bodies) {
    return bodies.stream()
        .map(body -> queue.xadd(STREAM, StreamEntryID.NEW_ENTRY, Map.of(FIELD, body)))
        .toList();
  }

  @Override
  public List<Message> read(String consumer, Duration timeout) {
    Map<String, List<StreamEntry>> entries =
        redis.xreadGroupAsMap(
            GROUP,
            consumer,
            XReadGroupParams.xReadGroupParams().count(BATCH_SIZE).block((int) timeout.toMillis()),
            Map.of(STREAM, StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY));
    return entries == null ? List.of() : messages(entries.get(STREAM));
  }

  @Override
  public long ack(String id) {
    return redis.xack(STREAM, GROUP, new StreamEntryID(id));
  }

  @Override
  public List<Message> claim(String consumer, Duration minIdle) {
    XAutoClaimParams batch = XAutoClaimParams.xAutoClaimParams().count(BATCH_SIZE);
    return messages(
        redis
            .xautoclaim(STREAM, GROUP, consumer, minIdle.toMillis(), new StreamEntryID(), batch)
            .getValue());
  }

  @Override
  public StreamFacts stream() {
    StreamInfo info = redis.xinfoStream(STREAM);
    return new StreamFacts(
        info.getLength(),
        info.getGroups(),
        info.getLastGeneratedId().toString(),
        message(info.getFirstEntry()),
        message(info.getLastEntry()));
  }

  @Override
  public List<GroupFacts> groups() {
    return redis.xinfoGroups(STREAM).stream()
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
    return redis.xinfoConsumers2(STREAM, GROUP).stream()
        .map(info -> new ConsumerFacts(info.getName(), info.getPending(), info.getIdle()))
        .toList();
  }

  @Override
  public PendingTotals pendingTotals() {
    StreamPendingSummary summary = redis.xpending(STREAM, GROUP);
    return new PendingTotals(
        summary.getTotal(),
        summary.getMinId().toString(),
        summary.getMaxId().toString(),
        summary.getConsumerMessageCount());
  }

  @Override
  public List<Delivery> pending() {
    return redis.xpending(STREAM, GROUP, new XPendingParams("-", "+", BATCH_SIZE)).stream()
        .map(
            entry ->
                new Delivery(
                    entry.getID().toString(),
                    entry.getConsumerName(),
                    entry.getDeliveredTimes(),
                    entry.getIdleTime()))
        .toList();
  }

  @Override
  public void close() {
    redis.close();
  }

  static List<Message> messages(List<StreamEntry> entries) {
    return entries.stream().map(JedisStreamClient::message).toList();
  }

  private static Message message(StreamEntry entry) {
    return new Message(entry.getID().toString(), entry.getFields().get(FIELD));
  }
}
