package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;

/**
 * Passes each change on to those that wait for one: blocked readers, watches, the sweeper,
 * retention, chores and storage.
 */
record Observers(
    BlockedReaders readers,
    Watches watches,
    Sweeper sweeper,
    RetentionRounds retention,
    Chores chores,
    Storage storage) {
  void created(Stream stream) {
    storage.streamCreated(stream);
    changed(stream);
  }

  void changed(Stream stream) {
    watches.keyChanged(stream.database(), stream.key());
  }

  void changed(Group group) {
    readers.groupChanged(group);
    chores.lookAt(group);
  }

  void grew(Stream stream) {
    if (stream.timetable() != null) {
      chores.lookAt(stream);
    }
    changed(stream);
    readers.streamGrew(stream);
  }

  void deleted(Stream stream) {
    storage.beforeChange(stream);
    changed(stream);
    readers.streamLeft(stream);
    sweeper.streamDeleted(stream);
    retention.remove(stream);
    chores.forget(stream);
  }

  void renamed(Stream stream, Name newKey) {
    changed(stream);
    readers.streamLeft(stream);
    watches.keyChanged(stream.database(), newKey);
    readers.keyFilled(stream.database(), newKey);
  }

  /** A copy expires with its source, for which the sweeper is already set. */
  void copied(Stream copy) {
    storage.streamCreated(copy);
    grew(copy);
    chores.lookAt(copy);
    if (copy.hasIdempotentIds()) {
      sweeper.hasTokens(copy);
    }
    if (copy.retainer() != null) {
      retention.add(copy);
    }
  }

  void expirySet(Stream stream, long expiresAtMs) {
    changed(stream);
    sweeper.keyExpires(expiresAtMs);
  }
}
