package io.sluice.consumer;

import io.sluice.client.internal.Checks;

/** Where messages came from. The group is empty for a plain read. */
record Source(String topic, String group) {
  static Source of(String topic, String group) {
    return new Source(Checks.topic(topic), Checks.group(group));
  }
}
