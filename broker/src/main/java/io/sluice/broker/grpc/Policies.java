package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.FieldFilter;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.topic.BrokerException;
import io.sluice.protocol.Limits;
import io.sluice.v1.Filter;
import io.sluice.v1.Header;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Checks a policy from the wire, and converts it to the engine's type and back. */
final class Policies {
  private static final long MAX_CONSUMER_EXPIRY_MS = 30L * 24 * 60 * 60_000;

  private Policies() {}

  /** Returns a policy with the changes that are set. */
  static Policy merge(Policy base, io.sluice.v1.Policy changes) {
    io.sluice.v1.Policy wire = toWire(base).toBuilder().clearFilter().mergeFrom(changes).build();
    int backoffMs = within("backoff_ms", wire.getBackoffMs(), 0, Limits.MAX_DELAY_MS);
    long expiryMs = Integer.toUnsignedLong(wire.getConsumerExpiryMs());
    if (expiryMs > MAX_CONSUMER_EXPIRY_MS) {
      throw BrokerException.invalid(
          "consumer_expiry_ms is %d, and the most is %d."
              .formatted(expiryMs, MAX_CONSUMER_EXPIRY_MS));
    }
    return new Policy(
        within("ack_deadline_ms", wire.getAckDeadlineMs(), 1, Limits.MAX_DELAY_MS),
        within("max_attempts", wire.getMaxAttempts(), 0, Integer.MAX_VALUE),
        backoffMs,
        Math.max(
            backoffMs, within("max_backoff_ms", wire.getMaxBackoffMs(), 0, Limits.MAX_DELAY_MS)),
        within("max_in_flight", wire.getMaxInFlight(), 1, Integer.MAX_VALUE),
        within("max_held", wire.getMaxHeld(), 1, Integer.MAX_VALUE),
        wire.getOrdered(),
        text("key_field", wire.getKeyField(), 1),
        changes.hasFilter() ? fromWire(changes.getFilter()) : base.filter(),
        expiryMs);
  }

  private static FieldFilter fromWire(Filter filter) {
    within(
        "The number of a filter's headers", filter.getHeadersCount(), 0, Limits.MAX_FILTER_HEADERS);
    NavigableMap<Name, List<Name>> valuesByName = new TreeMap<>();
    for (Header header : filter.getHeadersList()) {
      valuesByName
          .computeIfAbsent(text("a filter's name", header.getName(), 0), name -> new ArrayList<>())
          .add(text("a filter's value", header.getValue(), 0));
    }
    return new FieldFilter(valuesByName);
  }

  static io.sluice.v1.Policy toWire(Policy policy) {
    Filter.Builder filter = Filter.newBuilder();
    policy
        .filter()
        .valuesByName()
        .forEach(
            (name, values) ->
                values.forEach(
                    value ->
                        filter.addHeaders(
                            Header.newBuilder()
                                .setName(Fields.bytes(name))
                                .setValue(Fields.bytes(value)))));
    return io.sluice.v1.Policy.newBuilder()
        .setAckDeadlineMs(policy.ackDeadlineMs())
        .setMaxAttempts(policy.maxAttempts())
        .setBackoffMs(policy.backoffMs())
        .setMaxBackoffMs(policy.maxBackoffMs())
        .setMaxInFlight(policy.maxInFlight())
        .setMaxHeld(policy.maxHeld())
        .setOrdered(policy.ordered())
        .setKeyField(Fields.bytes(policy.keyField()))
        .setFilter(filter)
        .setConsumerExpiryMs((int) policy.consumerExpiryMs())
        .build();
  }

  private static Name text(String field, ByteString bytes, int leastBytes) {
    within("The length of " + field, bytes.size(), leastBytes, Limits.MAX_NAME_BYTES);
    return Fields.name(bytes);
  }

  private static int within(String field, int unsigned, int least, int most) {
    if (Fields.atMost(field, unsigned, most) < least) {
      throw BrokerException.invalid(
          "%s is %d, and the least is %d.".formatted(field, unsigned, least));
    }
    return unsigned;
  }
}
