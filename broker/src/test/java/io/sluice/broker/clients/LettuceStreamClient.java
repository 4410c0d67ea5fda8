package io.sluice.broker.clients;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.Consumer;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisURI;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XAutoClaimArgs;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.models.stream.PendingMessages;
import io.lettuce.core.protocol.ProtocolVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lettuce, on one connection. It has no types for XINFO and returns flat lists of pairs. */
final class LettuceStreamClient implements StreamClient {
  private final RedisClient lettuce;
  private final StatefulRedisConnection<String, String> connection;
  final RedisCommands<String, String> redis;

  LettuceStreamClient(ClientSettings settings) {
    RedisURI uri = RedisURI.create(ClientSettings.HOST, settings.port());
    uri.setDatabase(settings.database());
    if (settings.clientName() != null) {
      uri.setClientName(settings.clientName());
    }
    lettuce = RedisClient.create(uri);
    if (settings.respVersion() == 2) {
      lettuce.setOptions(ClientOptions.builder().protocolVersion(ProtocolVersion.RESP2).build());
    }
    connection = lettuce.connect();
    redis = connection.sync();
  }

  @Override
  public void createGroup() {
    redis.xgroupCreate(StreamOffset.latest(STREAM), GROUP, XGroupCreateArgs.Builder.mkstream());
  }

  @Override
  public String publish(String body) {
    return redis.xadd(STREAM, Map.of(FIELD, body));
  }

  @Override
  public List<String> publishInPipeline(List<String> bodies) {
    connection.setAutoFlushCommands(false);
    List<RedisFuture<String>> ids =
        bodies.stream().map(body -> connection.async().xadd(STREAM, Map.of(FIELD, body))).toList();
    connection.flushCommands();
    connection.setAutoFlushCommands(true);
    return ids.stream().map(id -> id.toCompletableFuture().join()).toList();
  }

  @Override
  public List<String> publishInTransaction(List<String> bodies) {
    redis.multi();
    bodies.forEach(this::publish);
    return redis.exec().stream().map(String.class::cast).toList();
  }

  @Override
  @SuppressWarnings("unchecked") // Lettuce's generic varargs are not marked safe.
  public List<Message> read(String consumer, Duration timeout) {
    return messages(
        redis.xreadgroup(
            Consumer.from(GROUP, consumer),
            XReadArgs.Builder.count(BATCH_SIZE).block(timeout),
            StreamOffset.lastConsumed(STREAM)));
  }

  @Override
  public long ack(String id) {
    return redis.xack(STREAM, GROUP, id);
  }

  @Override
  public List<Message> claim(String consumer, Duration minIdle) {
    XAutoClaimArgs<String> arguments =
        XAutoClaimArgs.Builder.xautoclaim(Consumer.from(GROUP, consumer), minIdle, "0-0");
    return messages(redis.xautoclaim(STREAM, arguments.count(BATCH_SIZE)).getMessages());
  }

  @Override
  public StreamFacts stream() {
    Map<Object, Object> info = pairs(redis.xinfoStream(STREAM));
    return new StreamFacts(
        (Long) info.get("length"),
        (Long) info.get("groups"),
        (String) info.get("last-generated-id"),
        message((List<?>) info.get("first-entry")),
        message((List<?>) info.get("last-entry")));
  }

  @Override
  public List<GroupFacts> groups() {
    return redis.xinfoGroups(STREAM).stream()
        .map(LettuceStreamClient::pairs)
        .map(
            group ->
                new GroupFacts(
                    (String) group.get("name"),
                    (Long) group.get("consumers"),
                    (Long) group.get("pending"),
                    (String) group.get("last-delivered-id")))
        .toList();
  }

  @Override
  public List<ConsumerFacts> consumers() {
    return redis.xinfoConsumers(STREAM, GROUP).stream()
        .map(LettuceStreamClient::pairs)
        .map(
            info ->
                new ConsumerFacts(
                    (String) info.get("name"), (Long) info.get("pending"), (Long) info.get("idle")))
        .toList();
  }

  @Override
  public PendingTotals pendingTotals() {
    PendingMessages summary = redis.xpending(STREAM, GROUP);
    return new PendingTotals(
        summary.getCount(),
        summary.getMessageIds().getLower().getValue(),
        summary.getMessageIds().getUpper().getValue(),
        summary.getConsumerMessageCount());
  }

  @Override
  public List<Delivery> pending() {
    return redis.xpending(STREAM, GROUP, Range.unbounded(), Limit.from(BATCH_SIZE)).stream()
        .map(
            entry ->
                new Delivery(
                    entry.getId(),
                    entry.getConsumer(),
                    entry.getRedeliveryCount(),
                    entry.getMsSinceLastDelivery()))
        .toList();
  }

  @Override
  public void close() {
    lettuce.close();
  }

  private static List<Message> messages(List<StreamMessage<String, String>> entries) {
    return entries.stream()
        .map(entry -> new Message(entry.getId(), entry.getBody().get(FIELD)))
        .toList();
  }

  private static Message message(List<?> entry) {
    return new Message((String) entry.get(0), (String) pairs(entry.get(1)).get(FIELD));
  }

  private static Map<Object, Object> pairs(Object reply) {
    List<?> flat = (List<?>) reply;
    Map<Object, Object> pairs = new HashMap<>();
    for (int i = 0; i < flat.size(); i += 2) {
      pairs.put(flat.get(i), flat.get(i + 1));
    }
    return pairs;
  }
}
