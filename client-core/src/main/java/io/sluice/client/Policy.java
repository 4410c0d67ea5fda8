package io.sluice.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import io.sluice.client.internal.Checks;
import io.sluice.protocol.Limits;
import io.sluice.v1.Filter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How a group treats its messages. One from the broker has every setting. One that is sent to the
 * broker changes only what it sets, so begin with {@link #EMPTY}:
 *
 * <pre>{@code
 * admin.setPolicy("orders", "billing", Policy.EMPTY.withMaxAttempts(3)).join();
 * }</pre>
 */
public final class Policy {
  /** Sets nothing: a group keeps its policy, or gets the default one if it has none. */
  public static final Policy EMPTY = new Policy(io.sluice.v1.Policy.getDefaultInstance());

  public static final Duration MAX_CONSUMER_EXPIRY = Duration.ofDays(30);

  final io.sluice.v1.Policy wire;

  Policy(io.sluice.v1.Policy wire) {
    this.wire = wire;
  }

  private Policy(io.sluice.v1.Policy.Builder changed) {
    this(changed.build());
  }

  /** How long a consumer has to ack, nack or extend: 1 ms to 12 hours. Default: 30 seconds. */
  public Policy withAckDeadline(Duration deadline) {
    return new Policy(wire.toBuilder().setAckDeadlineMs(delayMs("The ack deadline", deadline, 1)));
  }

  /** After this many failed attempts a message goes to dead letters. 0: never. Default: 10. */
  public Policy withMaxAttempts(int attempts) {
    return new Policy(wire.toBuilder().setMaxAttempts(atLeast("maxAttempts", attempts, 0)));
  }

  /** The wait after the first failure, which doubles with each further one. Default: 1 second. */
  public Policy withBackoff(Duration first) {
    return new Policy(wire.toBuilder().setBackoffMs(delayMs("The backoff", first, 0)));
  }

  /** The longest such wait, up to 12 hours. Default: 5 minutes. */
  public Policy withMaxBackoff(Duration longest) {
    return new Policy(wire.toBuilder().setMaxBackoffMs(delayMs("The longest backoff", longest, 0)));
  }

  /** The most messages of one partition that consumers have at once. Default: 250,000. */
  public Policy withMaxInFlight(int messages) {
    return new Policy(wire.toBuilder().setMaxInFlight(atLeast("maxInFlight", messages, 1)));
  }

  /**
   * With this many messages of one partition waiting for a retry or behind their key, the group
   * reads no new ones from it. Default: 100,000.
   */
  public Policy withMaxHeld(int messages) {
    return new Policy(wire.toBuilder().setMaxHeld(atLeast("maxHeld", messages, 1)));
  }

  /** Whether a key's messages are delivered in order, to one consumer at a time. Default: true. */
  public Policy withOrdered(boolean ordered) {
    return new Policy(wire.toBuilder().setOrdered(ordered));
  }

  /** Orders by this field: {@code key}, which is the default, {@code value} or a header's name. */
  public Policy withOrderBy(String field) {
    ByteString name = ByteString.copyFromUtf8(Checks.name("field", field));
    return new Policy(wire.toBuilder().setOrdered(true).setKeyField(name));
  }

  /**
   * Replaces the filter. For each name here, a message's first header of that name must have one of
   * the values given with it, or the group passes over the message. An empty list lets all through.
   */
  public Policy withFilter(List<Header> accepted) {
    Checks.range(
        "The number of headers in a filter", accepted.size(), 0, Limits.MAX_FILTER_HEADERS);
    Filter.Builder filter = Filter.newBuilder();
    for (Header header : accepted) {
      filter
          .addHeadersBuilder()
          .setName(filterBytes(header.nameBytes()))
          .setValue(filterBytes(header.value()));
    }
    return new Policy(wire.toBuilder().setFilter(filter));
  }

  /**
   * A consumer's name goes once it has held nothing and asked for nothing for this long, up to 30
   * days. Zero: never. Default: 1 hour.
   */
  public Policy withConsumerExpiry(Duration idle) {
    long ms = Checks.millis("The consumer expiry", idle, 0, MAX_CONSUMER_EXPIRY.toMillis());
    return new Policy(wire.toBuilder().setConsumerExpiryMs((int) ms));
  }

  public Optional<Duration> ackDeadline() {
    return time(wire.hasAckDeadlineMs(), wire.getAckDeadlineMs());
  }

  public OptionalLong maxAttempts() {
    return count(wire.hasMaxAttempts(), wire.getMaxAttempts());
  }

  public Optional<Duration> backoff() {
    return time(wire.hasBackoffMs(), wire.getBackoffMs());
  }

  public Optional<Duration> maxBackoff() {
    return time(wire.hasMaxBackoffMs(), wire.getMaxBackoffMs());
  }

  public OptionalLong maxInFlight() {
    return count(wire.hasMaxInFlight(), wire.getMaxInFlight());
  }

  public OptionalLong maxHeld() {
    return count(wire.hasMaxHeld(), wire.getMaxHeld());
  }

  public Optional<Boolean> ordered() {
    return wire.hasOrdered() ? Optional.of(wire.getOrdered()) : Optional.empty();
  }

  /** Returns the field that counts as the key while the group is {@link #ordered}. */
  public Optional<String> orderBy() {
    return wire.hasKeyField() ? Optional.of(wire.getKeyField().toStringUtf8()) : Optional.empty();
  }

  public Optional<List<Header>> filter() {
    return wire.hasFilter()
        ? Optional.of(
            wire.getFilter().getHeadersList().stream()
                .map(each -> Header.of(each.getName().toByteArray(), each.getValue().toByteArray()))
                .toList())
        : Optional.empty();
  }

  public Optional<Duration> consumerExpiry() {
    return time(wire.hasConsumerExpiryMs(), wire.getConsumerExpiryMs());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Policy policy && wire.equals(policy.wire);
  }

  @Override
  public int hashCode() {
    return wire.hashCode();
  }

  @Override
  public String toString() {
    return "Policy["
        + TextFormat.printer().emittingSingleLine(true).printToString(wire).strip()
        + "]";
  }

  private static int delayMs(String what, Duration value, long minMs) {
    return (int) Checks.millis(what, value, minMs, Limits.MAX_DELAY_MS);
  }

  private static int atLeast(String what, int value, int min) {
    return Checks.range(what, value, min, Integer.MAX_VALUE);
  }

  private static ByteString filterBytes(byte[] bytes) {
    Checks.range("The bytes of a filter's name or value", bytes.length, 0, Limits.MAX_NAME_BYTES);
    return ByteString.copyFrom(bytes);
  }

  private static Optional<Duration> time(boolean present, int unsignedMs) {
    return present
        ? Optional.of(Duration.ofMillis(Integer.toUnsignedLong(unsignedMs)))
        : Optional.empty();
  }

  private static OptionalLong count(boolean present, int unsigned) {
    return present ? OptionalLong.of(Integer.toUnsignedLong(unsigned)) : OptionalLong.empty();
  }
}
