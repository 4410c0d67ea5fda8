package io.sluice.broker.grpc;

import io.sluice.broker.stream.Retention;
import io.sluice.broker.topic.BrokerException;

/** Checks a retention from the wire, and converts it to the engine's type and back. */
final class Retentions {
  private Retentions() {}

  static Retention fromWire(io.sluice.v1.Retention wire) {
    Retention retention =
        new Retention(
            limit("max_age_ms", wire.getMaxAgeMs()),
            limit("max_bytes", wire.getMaxBytes()),
            limit("max_count", wire.getMaxCount()),
            wire.getWhenAcked(),
            wire.getDiscardUnacked(),
            wire.getCompact());
    if (retention.discardUnacked() && !retention.hasLimit()) {
      throw BrokerException.invalid(
          "Discarding unacked messages needs a limit on their age, bytes or count. Add one.");
    }
    return retention;
  }

  static io.sluice.v1.Retention toWire(Retention retention) {
    return io.sluice.v1.Retention.newBuilder()
        .setMaxAgeMs(retention.maxAgeMs())
        .setMaxBytes(retention.maxBytes())
        .setMaxCount(retention.maxCount())
        .setWhenAcked(retention.whenAcked())
        .setDiscardUnacked(retention.discardUnacked())
        .setCompact(retention.compact())
        .build();
  }

  private static long limit(String field, long unsigned) {
    if (unsigned < 0) {
      throw BrokerException.invalid(
          "%s is %s, and the most is %d. For no limit, give 0."
              .formatted(field, Long.toUnsignedString(unsigned), Long.MAX_VALUE));
    }
    return unsigned;
  }
}
