package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.TopicEffects;
import java.lang.reflect.Proxy;
import java.util.List;

/** A broker's state with no engine around it: nothing expires, and no change is journaled. */
public final class OfflineState {
  private final BrokerState state;

  public OfflineState(BlockStore blocks) {
    TopicEffects ignored =
        (TopicEffects)
            Proxy.newProxyInstance(
                TopicEffects.class.getClassLoader(),
                new Class<?>[] {TopicEffects.class},
                (proxy, effect, arguments) -> null);
    this.state = new BrokerState(ignored, blocks, Long.MAX_VALUE / 2, bytes -> true);
  }

  public BrokerState state() {
    return state;
  }

  /** Returns the streams that there are now, by database and key. */
  public List<Stream> streams() {
    return state.databases().all().stream()
        .flatMap(keyspace -> keyspace.streams().values().stream())
        .toList();
  }

  public Keyspace keyspaceOf(Stream stream) {
    return state.databases().get(stream.database());
  }

  /** Applies a journal frame exactly as recovery does. */
  public void replay(ByteReader frame) {
    EffectReplay.apply(frame, state);
  }

  /** Applies a journal frame that comes after damage. */
  public void replay(ByteReader frame, Mender mender) {
    MendedReplay.apply(frame, state, mender);
  }
}
