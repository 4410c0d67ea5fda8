package io.sluice.broker.topic;

import io.sluice.broker.keyspace.KeyspaceEffects;
import io.sluice.broker.user.UserEffects;

/** Hears of every change to the broker's state. */
public interface TopicEffects extends KeyspaceEffects, UserEffects {
  /** From {@link ProducerTable#remember}. */
  void batchRemembered(ProducerTable.Source source, ProducerTable.StoredBatch batch);
}
