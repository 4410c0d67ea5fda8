package io.sluice.broker.topic;

import io.sluice.broker.keyspace.Databases;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.user.Users;
import io.sluice.protocol.Limits;
import java.util.List;
import java.util.function.LongPredicate;

/** Everything that recovery rebuilds. */
public final class BrokerState {
  private final Databases databases;
  private final ProducerTable producers;
  private final Users users;
  private final Budget budget;
  private final List<Topics> topics;

  public BrokerState(
      TopicEffects effects, BlockStore blocks, long memoryLimitBytes, LongPredicate diskHasRoom) {
    this.databases = new Databases(Limits.DATABASES, effects, blocks);
    this.producers = new ProducerTable(effects, databases.memory());
    this.users = new Users(effects, databases.memory());
    this.budget = new Budget(databases.memory(), memoryLimitBytes, diskHasRoom);
    this.topics =
        databases.all().stream().map(keyspace -> new Topics(keyspace, producers, budget)).toList();
  }

  public Databases databases() {
    return databases;
  }

  public ProducerTable producers() {
    return producers;
  }

  public Users users() {
    return users;
  }

  public Budget budget() {
    return budget;
  }

  public Topics topics(int database) {
    return topics.get(database);
  }
}
