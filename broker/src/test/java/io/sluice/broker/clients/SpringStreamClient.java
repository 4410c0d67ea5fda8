package io.sluice.broker.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.PendingMessage;
import org.springframework.data.redis.connection.stream.PendingMessagesSummary;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamInfo.XInfoStream;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.SessionCallback;
import org.springframework.data.redis.core.StreamOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;

/** Spring Data Redis over Lettuce. Its workers are listener containers. */
final class SpringStreamClient implements StreamClient {
  private static final StreamOffset<String> UNDELIVERED =
      StreamOffset.create(STREAM, ReadOffset.lastConsumed());

  private final LettuceConnectionFactory connections;
  private final StringRedisTemplate template;
  private final StreamOperations<String, String, String> streams;

  SpringStreamClient(ClientSettings settings) {
    var server = new RedisStandaloneConfiguration(ClientSettings.HOST, settings.port());
    server.setDatabase(settings.database());
    var config = LettuceClientConfiguration.builder();
    if (settings.clientName() != null) {
      config.clientName(settings.clientName());
    }
    if (settings.respVersion() == 2) {
      config.clientOptions(ClientOptions.builder().protocolVersion(ProtocolVersion.RESP2).build());
    }
    connections = new LettuceConnectionFactory(server, config.build());
    connections.start();
    template = new StringRedisTemplate(connections);
    streams = template.opsForStream();
  }

  @Override
  public void work(
      String consumer, java.util.function.Consumer<Message> handler, CompletableFuture<Void> stop) {
    CompletableFuture<Void> outcome = stop.copy();
    CompletableFuture<Runnable> polling = new CompletableFuture<>();
    CompletableFuture<Void> lastPoll =
        polling.thenAcceptAsync(Runnable::run, task -> new Thread(task).start());
    var container =
        StreamMessageListenerContainer.create(
            connections,
            StreamMessageListenerContainerOptions.builder()
                .batchSize(BATCH_SIZE)
                .pollTimeout(POLL_TIMEOUT)
                .executor(polling::complete)
                .errorHandler(outcome::completeExceptionally)
                .build());
    container.receive(
        Consumer.from(GROUP, consumer), UNDELIVERED, entry -> handler.accept(message(entry)));
    container.start();
    // Stopping does not wait for the poll under way, which still needs its connection.
    CompletableFuture.allOf(outcome.whenComplete((result, failure) -> container.stop()), lastPoll)
        .join();
  }

  @Override
  public void createGroup() {
    streams.createGroup(STREAM, GROUP);
  }

  @Override
  public String publish(String body) {
    return streams.add(STREAM, Map.of(FIELD, body)).getValue();
  }

  @Override
  public List<String> publishInPipeline(List<String> bodies) {
    return ids(
        template.executePipelined(
            new SessionCallback<Object>() {
              @Override
              public <K, V> Object execute(RedisOperations<K, V> session) {
                enqueue(bodies);
                return null;
              }
            }));
  }

  @Override
  public List<String> publishInTransaction(List<String> bodies) {
    return ids(
        template.execute(
            new SessionCallback<List<Object>>() {
              @Override
              public <K, V> List<Object> execute(RedisOperations<K, V> session) {
                session.multi();
                enqueue(bodies);
                return session.exec();
              }
            }));
  }

  /** Uses the connection that the session has bound to this thread. */
  private void enqueue(List<String> bodies) {
    bodies.forEach(body -> streams.add(STREAM, Map.of(FIELD, body)));
  }

  @Override
  @SuppressWarnings("unchecked") // Spring's generic varargs are not marked safe.
  public List<Message> read(String consumer, Duration timeout) {
    StreamReadOptions batch = StreamReadOptions.empty().count(BATCH_SIZE).block(timeout);
    return messages(streams.read(Consumer.from(GROUP, consumer), batch, UNDELIVERED));
  }

  @Override
  public long ack(String id) {
    return streams.acknowledge(STREAM, GROUP, id);
  }

  /** Spring has no XAUTOCLAIM. */
  @Override
  public List<Message> claim(String consumer, Duration minIdle) {
    RecordId[] ids =
        streams.pending(STREAM, GROUP, Range.unbounded(), BATCH_SIZE).stream()
            .map(PendingMessage::getId)
            .toArray(RecordId[]::new);
    return messages(streams.claim(STREAM, GROUP, consumer, minIdle, ids));
  }

  @Override
  public StreamFacts stream() {
    XInfoStream info = streams.info(STREAM);
    return new StreamFacts(
        info.streamLength(),
        info.groupCount(),
        info.lastGeneratedId(),
        message(info.firstEntryId(), info.getFirstEntry()),
        message(info.lastEntryId(), info.getLastEntry()));
  }

  @Override
  public List<GroupFacts> groups() {
    return streams.groups(STREAM).stream()
        .map(
            group ->
                new GroupFacts(
                    group.groupName(),
                    group.consumerCount(),
                    group.pendingCount(),
                    group.lastDeliveredId()))
        .toList();
  }

  @Override
  public List<ConsumerFacts> consumers() {
    return streams.consumers(STREAM, GROUP).stream()
        .map(info -> new ConsumerFacts(info.consumerName(), info.pendingCount(), info.idleTimeMs()))
        .toList();
  }

  @Override
  public PendingTotals pendingTotals() {
    PendingMessagesSummary summary = streams.pending(STREAM, GROUP);
    return new PendingTotals(
        summary.getTotalPendingMessages(),
        summary.minMessageId(),
        summary.maxMessageId(),
        summary.getPendingMessagesPerConsumer());
  }

  @Override
  public List<Delivery> pending() {
    return streams.pending(STREAM, GROUP, Range.unbounded(), BATCH_SIZE).stream()
        .map(
            entry ->
                new Delivery(
                    entry.getIdAsString(),
                    entry.getConsumerName(),
                    entry.getTotalDeliveryCount(),
                    entry.getElapsedTimeSinceLastDelivery().toMillis()))
        .toList();
  }

  @Override
  public void close() {
    connections.destroy();
  }

  private static List<String> ids(List<Object> replies) {
    return replies.stream().map(Object::toString).toList();
  }

  private static List<Message> messages(List<MapRecord<String, String, String>> entries) {
    return entries.stream().map(SpringStreamClient::message).toList();
  }

  private static Message message(MapRecord<String, String, String> entry) {
    return new Message(entry.getId().getValue(), entry.getValue().get(FIELD));
  }

  /** Spring garbles the field names in XINFO's entries, also with Redis, so this goes by place. */
  private static Message message(String id, Map<Object, Object> entry) {
    byte[] body = (byte[]) ((Map<?, ?>) entry.get(id)).values().iterator().next();
    return new Message(id, new String(body, UTF_8));
  }
}
