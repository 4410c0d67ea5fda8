package io.sluice.broker.keyspace;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.protocol.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** How a topic with several partitions is spread over the keys {@code TOPIC:0} and so on. */
public final class Layout {
  public static final int MAX_GROWTHS = 100;

  private static final int OVERHEAD_BYTES = 200;
  private static final int ID_BYTES = 36;

  private final Name topic;
  private final int partitions;
  private final List<List<EntryId>> growths;
  private int turn;

  /**
   * @param growths for each time that partitions were added, the last ID of each that there was
   */
  public Layout(Name topic, int partitions, List<List<EntryId>> growths) {
    this.topic = topic;
    this.partitions = partitions;
    this.growths = List.copyOf(growths);
  }

  public Name topic() {
    return topic;
  }

  public int partitions() {
    return partitions;
  }

  public List<List<EntryId>> growths() {
    return growths;
  }

  /** Returns the last ID that a partition had when partitions were added for the n-th time. */
  public EntryId fence(int growth, int partition) {
    List<EntryId> lastIds = growths.get(growth);
    return partition < lastIds.size() ? lastIds.get(partition) : EntryId.MIN;
  }

  public static Name keyOf(Name topic, int partition) {
    return topic.plus(Name.of(":" + partition));
  }

  /** Returns each partition in turn. */
  public int nextPartition() {
    turn = (turn + 1) % partitions;
    return turn;
  }

  long memoryBytes() {
    return OVERHEAD_BYTES
        + topic.length()
        + ID_BYTES * growths.stream().mapToLong(List::size).sum();
  }

  /** Any thread may call this. */
  public void writeTo(ByteWriter out) {
    topic.writeTo(out);
    out.writeVarint(partitions);
    out.writeVarint(growths.size());
    for (List<EntryId> lastIds : growths) {
      out.writeVarint(lastIds.size());
      lastIds.forEach(id -> id.writeTo(out));
    }
  }

  public static Layout readFrom(ByteReader in) {
    Name topic = Name.readFrom(in);
    int partitions = in.readInt(Limits.MAX_PARTITIONS);
    MalformedBytes.require(partitions > 1, "a topic's partitions are amiss");
    List<List<EntryId>> growths = new ArrayList<>();
    for (int left = in.readInt(MAX_GROWTHS); left > 0; left--) {
      EntryId[] lastIds = new EntryId[in.readInt(partitions)];
      Arrays.setAll(lastIds, partition -> EntryId.readFrom(in));
      growths.add(List.of(lastIds));
    }
    return new Layout(topic, partitions, growths);
  }
}
