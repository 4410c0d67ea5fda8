package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;

/** A place for a stream, whether or not there is one. */
public record StreamKey(int database, Name name) implements Comparable<StreamKey> {
  public static StreamKey of(Stream stream) {
    return new StreamKey(stream.database(), stream.key());
  }

  /** Lets a hash map stay quick even if clients choose names that collide. */
  @Override
  public int compareTo(StreamKey other) {
    int order = name.compareTo(other.name);
    return order != 0 ? order : Integer.compare(database, other.database);
  }
}
