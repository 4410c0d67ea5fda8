package io.sluice.consumer;

import io.sluice.client.ClientBuilder;
import io.sluice.client.MessageId;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.Futures;
import io.sluice.client.internal.Ids;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Limits;
import io.sluice.v1.AutoClaimRequest;
import io.sluice.v1.ClaimRequest;
import io.sluice.v1.FetchRequest;
import io.sluice.v1.ReadRequest;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Consumes messages as a member of groups. Any thread may use it.
 *
 * <pre>{@code
 * try (Consumer consumer = Consumer.connect("sluice://localhost")) {
 *   // Returning acks the message; throwing has it delivered again.
 *   consumer.subscribe("orders", "billing", message -> charge(message.value())).awaitStop();
 * }
 * }</pre>
 *
 * <p>Each message is delivered until it is acked, so after a crash or a lost connection it may come
 * twice. Subscribing or fetching creates a missing topic, and a missing group at the oldest
 * message.
 *
 * <p>Futures fail with {@link SluiceException}, and complete on the consumer's I/O thread: do not
 * block in their callbacks. An argument out of range throws {@link IllegalArgumentException}.
 */
public final class Consumer implements AutoCloseable {
  /** 0 for the group's. */
  final int ackDeadlineMs;

  final ConsumerMetrics metrics;

  private final Channel channel;
  private final String name;
  private final Settlements settlements;
  private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
  private boolean closed;

  private Consumer(Channel channel, Builder settings) {
    this.channel = channel;
    this.name = settings.name;
    this.ackDeadlineMs = settings.ackDeadlineMs;
    this.metrics = settings.metrics;
    this.settlements = new Settlements(channel);
    channel.onShutDown(() -> refuseSubscriptions().forEach(Subscription::shutDown));
  }

  /**
   * Returns a consumer for a URL such as {@code sluice://localhost}. It connects when first used.
   */
  public static Consumer connect(String url) {
    return builder(url).connect();
  }

  public static Builder builder(String url) {
    return new Builder(url);
  }

  /** Checks that the broker answers. Unlike other calls, it fails at once if it cannot connect. */
  public CompletableFuture<Void> ping() {
    return channel.ping();
  }

  /**
   * Runs the handler on the group's messages, one at a time, on a thread of its own. {@link
   * #subscription} has the options, and the other kinds of handler.
   */
  public Subscription subscribe(String topic, String group, MessageHandler<Message> handler) {
    return subscription(topic, group).subscribe(handler);
  }

  /** Begins a subscription that has options. */
  public SubscriptionBuilder<Message> subscription(String topic, String group) {
    return new SubscriptionBuilder<>(this, Source.of(topic, group), message -> message);
  }

  synchronized Subscription start(SubscriptionSettings settings, Work work) {
    if (closed) {
      throw Failures.closed(false);
    }
    // The broker lets one subscription have a name, and takes back its messages when it ends.
    String seat = name + "/" + UUID.randomUUID();
    Dispatcher dispatcher = new Dispatcher(channel, seat, settings, work);
    dispatcher.threads.start();
    Subscription subscription = new Subscription(channel, dispatcher);
    subscriptions.add(subscription);
    Futures.always(dispatcher.stopped, () -> subscriptions.remove(subscription));
    channel.execute(dispatcher::start);
    return subscription;
  }

  /**
   * Takes up to {@code maxMessages}, and waits up to {@code wait} for the first. Ack, nack or
   * extend each within the ack deadline, or it is delivered again. Cancelling the future ends the
   * wait. Several may have one key: handle those in order, and after a nack drop the rest of them.
   */
  public CompletableFuture<List<Message>> fetch(
      String topic, String group, int maxMessages, Duration wait) {
    Source source = Source.of(topic, group);
    int waitMs = (int) Checks.millis("wait", wait, 0, Limits.MAX_FETCH_WAIT_MS);
    FetchRequest request =
        FetchRequest.newBuilder()
            .setTopic(topic)
            .setGroup(group)
            .setConsumer(name)
            .setMaxMessages(batchSize(maxMessages))
            .setWaitMs(waitMs)
            .setAckDeadlineMs(ackDeadlineMs)
            .build();
    return channel.call(
        Rpc.FETCH,
        request,
        reply -> DecodedReply.decode(reply, source).messages(),
        channel.deadlineMs() + waitMs);
  }

  /** Finishes a message: the group will not deliver it again. */
  public CompletableFuture<Outcome> ack(Message message) {
    return only(ack(List.of(message)));
  }

  /** Acks messages of one group, and yields an outcome for each. */
  public CompletableFuture<List<Outcome>> ack(List<Message> messages) {
    return settlements.ack(messages);
  }

  /** Fails a message's attempt. It comes again after the group's backoff. */
  public CompletableFuture<Outcome> nack(Message message) {
    return only(nack(List.of(message)));
  }

  /** Nacks messages of one group, and yields an outcome for each. */
  public CompletableFuture<List<Outcome>> nack(List<Message> messages) {
    return nack(messages, Nack.retry(""));
  }

  /** Fails a message's attempt. It comes again after the delay, of up to 12 hours. */
  public CompletableFuture<Outcome> nack(Message message, Duration delay) {
    return only(nack(List.of(message), delay));
  }

  /** Nacks messages of one group with a delay, and yields an outcome for each. */
  public CompletableFuture<List<Outcome>> nack(List<Message> messages, Duration delay) {
    return nack(messages, Nack.retry("").after(delay));
  }

  /** Retries a message with an error, releases it, or moves it to dead letters. */
  public CompletableFuture<Outcome> nack(Message message, Nack how) {
    return only(nack(List.of(message), how));
  }

  /**
   * The same for messages of one group, with an outcome for each. A failure or a release of the
   * first of a key takes back the later ones, at no cost to them.
   */
  public CompletableFuture<List<Outcome>> nack(List<Message> messages, Nack how) {
    return settlements.nack(messages, how);
  }

  /**
   * Acks a message and publishes to any topics, all of it or none, and yields the outputs' IDs. It
   * fails with {@code STALE_DELIVERY} if the delivery is over, so a message yields its outputs
   * exactly once. Outputs get the message's trace headers unless they have their own.
   */
  public CompletableFuture<List<MessageId>> ackAndPublish(
      Message input, List<OutgoingMessage> outputs) {
    return ackAndPublish(List.of(input), outputs);
  }

  /** The same for inputs of any topics and groups. The trace headers are those of the first. */
  public CompletableFuture<List<MessageId>> ackAndPublish(
      List<Message> inputs, List<OutgoingMessage> outputs) {
    return settlements.commit(inputs, outputs);
  }

  /** Restarts a message's ack deadline. */
  public CompletableFuture<Outcome> extend(Message message) {
    return only(extend(List.of(message)));
  }

  /** Extends messages of one group, and yields an outcome for each. */
  public CompletableFuture<List<Outcome>> extend(List<Message> messages) {
    return settlements.extend(messages, ackDeadlineMs);
  }

  /** Takes over a pending message, whoever holds it, if it has been idle for {@code minIdle}. */
  public CompletableFuture<Optional<Message>> claim(
      String topic, String group, MessageId id, Duration minIdle) {
    return claim(topic, group, List.of(id), minIdle)
        .thenApply(result -> result.messages().stream().findFirst());
  }

  /** Claims several messages, and yields an outcome for each. */
  public CompletableFuture<ClaimResult> claim(
      String topic, String group, List<MessageId> ids, Duration minIdle) {
    Source source = Source.of(topic, group);
    int count = Checks.range("The number of IDs", ids.size(), 0, Limits.MAX_BATCH_MESSAGES);
    ClaimRequest request =
        ClaimRequest.newBuilder()
            .setTopic(topic)
            .setGroup(group)
            .setConsumer(name)
            .addAllIds(ids.stream().map(Ids::toWire).toList())
            .setMinIdleMs(idleMs(minIdle))
            .setAckDeadlineMs(ackDeadlineMs)
            .build();
    return channel.call(Rpc.CLAIM, request, reply -> Replies.claim(reply, source, count));
  }

  /** Takes over up to {@code maxMessages} that have been idle for {@code minIdle}, oldest first. */
  public CompletableFuture<AutoClaimResult> autoClaim(
      String topic, String group, Duration minIdle, int maxMessages) {
    return autoClaim(topic, group, minIdle, maxMessages, MessageId.START);
  }

  /** The same, from an earlier result's {@link AutoClaimResult#next}. */
  public CompletableFuture<AutoClaimResult> autoClaim(
      String topic, String group, Duration minIdle, int maxMessages, MessageId start) {
    Source source = Source.of(topic, group);
    AutoClaimRequest request =
        AutoClaimRequest.newBuilder()
            .setTopic(topic)
            .setGroup(group)
            .setConsumer(name)
            .setMinIdleMs(idleMs(minIdle))
            .setStart(Ids.toWire(start))
            .setMaxMessages(batchSize(maxMessages))
            .setAckDeadlineMs(ackDeadlineMs)
            .build();
    return channel.call(Rpc.AUTO_CLAIM, request, reply -> Replies.autoClaim(reply, source));
  }

  /** Lists up to {@code maxMessages}, at most 500, of the group's pending messages. */
  public CompletableFuture<Page<PendingMessage>> listPending(
      String topic, String group, MessageId start, int maxMessages) {
    return new Browser(channel).listPending(topic, group, null, Duration.ZERO, start, maxMessages);
  }

  /** Reads a topic from an ID on, outside any group. These messages need no ack. */
  public CompletableFuture<Page<Message>> read(String topic, MessageId start, int maxMessages) {
    ReadRequest request =
        ReadRequest.newBuilder()
            .setTopic(Checks.topic(topic))
            .setStart(Ids.toWire(start))
            .setMaxMessages(batchSize(maxMessages))
            .build();
    return channel.call(Rpc.READ, request, reply -> Replies.read(reply, new Source(topic, "")));
  }

  /**
   * Closes the subscriptions, waits for the acks, nacks and commits under way, and disconnects.
   * Other calls fail. From a handler or an event loop it is {@link #closeAsync}.
   */
  @Override
  public void close() {
    CompletableFuture<Void> closing = closeAsync();
    if (!HandlerThreads.isCurrent()) {
      Channel.await(closing);
    }
  }

  /** The same, without waiting. A verticle can return this from its {@code stop}. */
  public CompletableFuture<Void> closeAsync() {
    List<Subscription> open = refuseSubscriptions();
    open.forEach(Subscription::beginStop);
    CompletableFuture<?>[] stopping =
        open.stream().map(Subscription::stopped).toArray(CompletableFuture<?>[]::new);
    // A handler may still ack messages that it fetched itself.
    CompletableFuture<Void> lastWork =
        CompletableFuture.allOf(stopping)
            .handle((value, failure) -> true)
            .thenCompose(ignored -> settlements.allFinished());
    return channel.closeAfter(lastWork);
  }

  /** Allows no more subscriptions, and returns those that there are. */
  private synchronized List<Subscription> refuseSubscriptions() {
    closed = true;
    return List.copyOf(subscriptions);
  }

  private static CompletableFuture<Outcome> only(CompletableFuture<List<Outcome>> outcomes) {
    return outcomes.thenApply(all -> all.get(0));
  }

  private static int batchSize(int maxMessages) {
    return Checks.range("maxMessages", maxMessages, 1, Limits.MAX_BATCH_MESSAGES);
  }

  private static long idleMs(Duration minIdle) {
    return Checks.millis("minIdle", minIdle, 0, Long.MAX_VALUE);
  }

  /** The settings of a {@link Consumer}. */
  public static final class Builder extends ClientBuilder<Builder> {
    /** Leaves room for the suffix that each subscription adds. */
    private static final int MAX_NAME_CHARS = 255;

    private String name = "sluice";
    private int ackDeadlineMs;
    private ConsumerMetrics metrics = (topic, group, count, amount) -> {};

    private Builder(String url) {
      super(url);
    }

    /**
     * Sets the name under which its messages are listed as pending, such as the host's. It need not
     * be unique: each subscription adds a random suffix. The default is {@code sluice}.
     */
    public Builder name(String consumerName) {
      Checks.range("The length of the name", consumerName.length(), 1, MAX_NAME_CHARS);
      name = consumerName;
      return this;
    }

    /**
     * Sets how long a message may go without an ack, nack or extension before it is delivered
     * again. The default is the group's, and the range is 100 milliseconds to 12 hours.
     */
    public Builder ackDeadline(Duration deadline) {
      ackDeadlineMs =
          (int)
              Checks.millis(
                  "ackDeadline", deadline, Conversation.MIN_ACK_DEADLINE_MS, Limits.MAX_DELAY_MS);
      return this;
    }

    /** Has its subscriptions report their counts, for example to {@link MicrometerMetrics}. */
    public Builder metrics(ConsumerMetrics receiver) {
      metrics = Objects.requireNonNull(receiver, "metrics");
      return this;
    }

    public Consumer connect() {
      return new Consumer(openChannel(), this);
    }

    @Override
    protected Builder self() {
      return this;
    }
  }
}
