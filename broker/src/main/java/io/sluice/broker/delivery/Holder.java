package io.sluice.broker.delivery;

import io.sluice.broker.stream.GroupConsumer;
import org.jspecify.annotations.Nullable;

/** A consumer, as the holder of keys. */
final class Holder {
  final @Nullable GroupConsumer consumer;
  int maxPerKey = 1;
  int lanes;
  int openLanes;
  int readyLanes;

  Holder(@Nullable GroupConsumer consumer) {
    this.consumer = consumer;
  }
}
