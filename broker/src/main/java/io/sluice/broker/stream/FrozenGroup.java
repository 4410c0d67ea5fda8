package io.sluice.broker.stream;

import static io.sluice.broker.bytes.MalformedBytes.require;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.ItemSink;
import io.sluice.broker.bytes.ItemSource;
import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A group's part of a {@link FrozenStream}. docs/storage.md gives its form. */
final class FrozenGroup {
  // The first number of an item. Any higher one begins a run.
  private static final int END = 0;
  private static final int TAGGED = 1;

  // What follows TAGGED.
  private static final int TILE = 0;
  private static final int POLICY = 1;
  private static final int PAUSED = 2;
  private static final int RETURNED = 3;

  /** In the first number of a run, below its length: a delivery follows the ID. */
  private static final int NEW_DELIVERY = 1;

  private static final int MAX_RUN_LENGTH = Character.MAX_VALUE;

  /** How many of the latest deliveries a tile can name by number. */
  private static final int RECENT_DELIVERIES = 16;

  private FrozenGroup() {}

  static void freeze(Group group, ItemSink sink) {
    ByteWriter out = sink.next();
    group.name().writeTo(out);
    group.position().writeTo(out);
    out.writeVarint(group.entriesRead());
    group.pending().writeOrderTo(out);
    out.writeVarint(group.consumers().size());
    for (GroupConsumer consumer : group.consumers().values()) {
      out = sink.next();
      consumer.name().writeTo(out);
      out.writeVarint(consumer.seenAtMs());
      out.writeVarint(consumer.activeAtMs());
      out.writeByte(consumer.isSubscribed() ? 1 : 0);
    }
    if (group.hasPolicy()) {
      group.policy().writeTo(tagged(POLICY, sink));
    }
    if (group.isPaused()) {
      tagged(PAUSED, sink);
    }
    if (group.pending().isShort()) {
      group.pending().forEachPart(new PartWriter(sink));
    } else {
      PendingNode snapshot = group.pending().snapshot();
      sink.later(to -> snapshot.forEachPart(new PartWriter(to)));
    }
    List<Map.Entry<EntryId, byte[]>> returned = group.returned().snapshot();
    if (!returned.isEmpty()) {
      sink.later(to -> returned.forEach(each -> writeReturned(each.getKey(), each.getValue(), to)));
    }
    sink.next().writeVarint(END);
  }

  private static void writeReturned(EntryId id, byte[] packed, ItemSink sink) {
    ByteWriter out = tagged(RETURNED, sink);
    id.writeTo(out);
    out.writeSized(packed, 0, packed.length);
  }

  private static ByteWriter tagged(int tag, ItemSink sink) {
    ByteWriter out = sink.next();
    out.writeVarint(TAGGED);
    out.writeVarint(tag);
    return out;
  }

  static void thaw(ItemSource source, Stream stream) {
    ByteReader in = source.next();
    Name name = Name.readFrom(in);
    require(stream.group(name) == null, "a group is there twice");
    Group group = stream.restoreGroup(name, EntryId.readFrom(in), in.readVarint());
    group.pending().readOrderFrom(in);
    for (int consumers = in.readInt(Integer.MAX_VALUE); consumers > 0; consumers--) {
      in = source.next();
      group.restoreConsumer(
          Name.readFrom(in), in.readVarint(), in.readVarint(), in.readByte() != 0);
    }
    ItemReader items = new ItemReader(group);
    while (items.read(source.next())) {}
    EntryId last = group.pending().lastId();
    if (last != null) {
      stream.noteUsed(last);
    }
  }

  /** The deliveries that were written out last, the latest first. */
  private static final class Recent {
    final List<Delivery> deliveries = new ArrayList<>();

    void add(Delivery delivery) {
      if (deliveries.size() == RECENT_DELIVERIES) {
        deliveries.remove(RECENT_DELIVERIES - 1);
      }
      deliveries.add(0, delivery);
    }
  }

  private static final class PartWriter implements Consumer<PendingPart> {
    private final ItemSink sink;
    private final Recent recent = new Recent();
    private long ms;

    PartWriter(ItemSink sink) {
      this.sink = sink;
    }

    @Override
    public void accept(PendingPart part) {
      Tile ids = part.ids();
      int known = recent.deliveries.indexOf(part.delivery());
      ByteWriter out;
      if (known <= 0 && ids.last().seq() - ids.first().seq() == ids.count() - 1) {
        out = sink.next();
        out.writeVarint(2L * ids.count() + (known < 0 ? NEW_DELIVERY : 0));
        out.writeVarint(ids.ms() - ms);
        out.writeVarint(ids.first().seq());
        ms = ids.ms();
      } else {
        out = tagged(TILE, sink);
        ids.writeTo(out);
        out.writeVarint(known + 1L);
      }
      if (known < 0) {
        part.delivery().writeTo(out);
        out.writeVarint(part.delivery().turn());
        recent.add(part.delivery());
      }
    }
  }

  private static final class ItemReader {
    private final Group group;
    private final Recent recent = new Recent();
    private long ms;

    ItemReader(Group group) {
      this.group = group;
    }

    /** Tells whether there are more. */
    boolean read(ByteReader in) {
      int head = in.readInt(2 * MAX_RUN_LENGTH + 1);
      if (head == TAGGED) {
        readTagged(in);
      } else if (head != END) {
        ms += in.readVarint();
        EntryId first = new EntryId(ms, in.readVarint());
        require(EntryId.hasRoom(first.seq(), head >>> 1), "pending IDs overflow");
        Delivery delivery = delivery((head & NEW_DELIVERY) != 0 ? 0 : 1, in);
        group.pending().put(new PendingRun(first, head >>> 1, delivery));
      }
      return head != END;
    }

    private void readTagged(ByteReader in) {
      switch (in.readInt(RETURNED)) {
        case TILE ->
            group.pending().set(Tile.readFrom(in), delivery(in.readInt(RECENT_DELIVERIES), in));
        case POLICY -> group.restorePolicy(Policy.readFrom(in));
        case PAUSED -> group.restorePaused(true);
        default -> group.returned().put(EntryId.readFrom(in), in.readSized());
      }
    }

    /** With 0 it reads one. */
    private Delivery delivery(int number, ByteReader in) {
      if (number == 0) {
        recent.add(Delivery.readFrom(in, group).inTurn((int) in.readVarint()));
      }
      require(number <= recent.deliveries.size(), "pending entries have no state");
      return recent.deliveries.get(Math.max(0, number - 1));
    }
  }
}
