package io.sluice.broker.stream;

import static io.sluice.broker.bytes.MalformedBytes.require;
import static io.sluice.broker.stream.PendingPage.MAX_RUN_LENGTH;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.ItemSink;
import io.sluice.broker.bytes.ItemSource;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A group's part of a {@link FrozenStream}. */
final class FrozenGroup {
  /** In the first number of a run, below its length: a delivery follows the ID. */
  private static final int NEW_DELIVERY = 1;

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
    if (group.pending().isShort()) {
      group.pending().forEachRun(new RunWriter(sink));
    } else {
      PendingNode snapshot = group.pending().snapshot();
      sink.later(to -> snapshot.forEachRun(new RunWriter(to)));
    }
    sink.next().writeVarint(0);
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
    thawRuns(source, group);
  }

  private static void thawRuns(ItemSource source, Group group) {
    Delivery delivery = null;
    EntryId last = null;
    while (true) {
      ByteReader in = source.next();
      int head = in.readInt(2 * MAX_RUN_LENGTH + 1);
      if (head <= NEW_DELIVERY) {
        break;
      }
      int length = head >>> 1;
      EntryId first =
          new EntryId((last == null ? 0 : last.ms()) + in.readVarint(), in.readVarint());
      require(EntryId.hasRoom(first.seq(), length), "pending IDs overflow");
      require(last == null || first.isAfter(last), "pending IDs do not rise");
      if ((head & NEW_DELIVERY) != 0) {
        delivery = Delivery.readFrom(in, group).inTurn(in.readVarint());
      }
      if (delivery == null) {
        throw new MalformedBytes("pending entries have no state");
      }
      group.pending().putNew(new PendingRun(first, length, delivery));
      last = first.plus(length - 1);
    }
    if (last != null) {
      group.stream().noteUsed(last);
    }
  }

  private static final class RunWriter implements Consumer<PendingRun> {
    private final ItemSink sink;
    private @Nullable Delivery delivery;
    private long ms;

    RunWriter(ItemSink sink) {
      this.sink = sink;
    }

    @Override
    public void accept(PendingRun run) {
      ByteWriter out = sink.next();
      boolean changed = !run.delivery().equals(delivery);
      out.writeVarint(2L * run.length() + (changed ? NEW_DELIVERY : 0));
      out.writeVarint(run.first().ms() - ms);
      out.writeVarint(run.first().seq());
      ms = run.first().ms();
      if (changed) {
        delivery = run.delivery();
        delivery.writeTo(out);
        out.writeVarint(delivery.turn());
      }
    }
  }
}
