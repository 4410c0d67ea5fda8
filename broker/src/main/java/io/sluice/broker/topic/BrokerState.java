package io.sluice.broker.topic;

import io.sluice.broker.keyspace.Databases;
import io.sluice.protocol.Limits;
import java.util.List;

/** Everything that the journal rebuilds. */
public final class BrokerState {
  private final Databases databases;
  private final ProducerTable producers;
  private final MemoryBudget budget;
  private final List<Topics> topics;

  public BrokerState(TopicEffects effects, long memoryLimitBytes) {
    this.databases = new Databases(Limits.DATABASES, effects);
    this.producers = new ProducerTable(effects, databases.memory());
    this.budget = new MemoryBudget(databases.memory(), memoryLimitBytes);
    this.topics =
        databases.all().stream().map(keyspace -> new Topics(keyspace, producers, budget)).toList();
  }

  public Databases databases() {
    return databases;
  }

  public ProducerTable producers() {
    return producers;
  }

  public MemoryBudget budget() {
    return budget;
  }

  public Topics topics(int database) {
    return topics.get(database);
  }
}
