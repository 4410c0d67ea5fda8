package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;

/**
 * Fits journal records to a state that lacks some of what came before them. Each method is called
 * before its record is applied, unless it says otherwise.
 */
public interface Mender {
  /** Makes a stream that a record is about, and that does not exist. */
  Stream missingStream(Keyspace keyspace, Name key);

  void missingGroup(Stream stream, Name name);

  void creatingStream(Keyspace keyspace, Name key);

  void appending(Stream stream, EntryId first);

  void removing(Stream stream, EntryId from, EntryId to);

  void settingLastId(Stream stream, EntryId lastId);

  /** Comes after the copy has been made. */
  void copied(Stream source, Stream copy);

  /** A record shows that the group has been given the entry with this ID. */
  void delivered(Group group, EntryId id);

  /** Tells whether to apply the record. */
  boolean mayMove(Group group, EntryId position);

  /** Tells whether to apply the record. */
  boolean mayDeleteConsumer(Group group, Name consumer);
}
