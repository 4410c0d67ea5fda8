package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import java.util.Arrays;

/**
 * Turns a whole stream into bytes and back. Nodes are copied as they are; only the counters and the
 * groups need a form of their own.
 */
public final class FrozenStream {
  private static final int VERSION = 1;
  private static final long LATEST_USE_MS =
      Long.MAX_VALUE - IdempotentIds.Window.MAX_SECONDS * 1000L;

  private FrozenStream() {}

  public static void freeze(Stream stream, ByteWriter out) {
    out.writeByte(VERSION);
    stream.lastId().writeTo(out);
    out.writeVarint(stream.entriesAdded());
    stream.maxDeletedId().writeTo(out);
    NodeList nodes = stream.nodes();
    out.writeVarint(nodes.count());
    for (int i = 0; i < nodes.count(); i++) {
      Node node = nodes.get(i);
      node.firstId().writeTo(out);
      out.writeSized(node.bytes, 0, node.size);
    }
    out.writeVarint(stream.groups().size());
    for (Group group : stream.groups().values()) {
      freeze(group, out);
    }
    out.writeByte(stream.hasIdempotentIds() ? 1 : 0);
    if (stream.hasIdempotentIds()) {
      freeze(stream.idempotentIds(), out);
    }
  }

  /**
   * Fills an empty stream with all that another has, and reports no effects for doing so. It goes a
   * part at a time, since a whole stream may not fit in one array.
   */
  public static void copy(Stream source, Stream target) {
    target.restoreCounters(source.lastId(), source.entriesAdded(), source.maxDeletedId());
    for (int i = 0; i < source.nodes().count(); i++) {
      target.nodes().add(source.nodes().get(i).copy());
    }
    for (Group group : source.groups().values()) {
      ByteWriter frozen = new ByteWriter(0);
      freeze(group, frozen);
      thawGroup(frozen.reader(), target);
    }
    if (source.hasIdempotentIds()) {
      IdempotentIds.Report report = source.idempotentIds().report();
      target.idempotentIds().restore(report.window(), report.added(), report.duplicates());
      source.idempotentIds().uses().forEach(target.idempotentIds()::put);
    }
  }

  private static void freeze(IdempotentIds ids, ByteWriter out) {
    IdempotentIds.Report report = ids.report();
    report.window().writeTo(out);
    out.writeVarint(report.added());
    out.writeVarint(report.duplicates());
    out.writeVarint(report.tokens());
    ids.uses().forEach(use -> use.writeTo(out));
  }

  private static void freeze(Group group, ByteWriter out) {
    group.name().writeTo(out);
    group.position().writeTo(out);
    out.writeVarint(group.entriesRead());
    out.writeVarint(group.consumers().size());
    for (GroupConsumer consumer : group.consumers().values()) {
      consumer.name().writeTo(out);
      out.writeVarint(consumer.seenAtMs());
      out.writeVarint(consumer.activeAtMs());
      out.writeByte(consumer.isSubscribed() ? 1 : 0);
    }
    PendingList pending = group.pending();
    Delivery previous = null;
    for (PendingRun run = pending.first(EntryId.MIN, PendingFilter.ALL);
        run != null;
        run = pending.after(run, PendingFilter.ALL)) {
      out.writeVarint(run.length());
      run.first().writeTo(out);
      boolean changed = !run.delivery().equals(previous);
      out.writeByte(changed ? 1 : 0);
      if (changed) {
        run.delivery().writeTo(out);
        out.writeVarint(run.delivery().turn());
      }
      previous = run.delivery();
    }
    out.writeVarint(0);
  }

  /**
   * Reads back what {@link #freeze} wrote, and reports no effects for doing so. The bytes are
   * checked far enough that no operation on the result can go wrong.
   *
   * @throws MalformedBytes if they are not a frozen stream; {@code total} is then as it was
   */
  public static Stream thaw(
      ByteReader in, StreamKey key, StreamEffects effects, MemoryMeter total) {
    Stream stream = new Stream(key, effects, total);
    try {
      require(in.readByte() == VERSION, "its version is unknown");
      stream.restoreCounters(EntryId.readFrom(in), in.readVarint(), EntryId.readFrom(in));
      EntryId top = EntryId.MIN;
      for (int nodes = in.readInt(in.remaining()); nodes > 0; nodes--) {
        Node node = thawNode(in, top);
        stream.nodes().add(node);
        top = node.lastId();
      }
      require(!top.isAfter(stream.lastId()), "an entry is above the last ID");
      for (int groups = in.readInt(in.remaining()); groups > 0; groups--) {
        thawGroup(in, stream);
      }
      if (in.readByte() != 0) {
        thawIdempotentIds(in, stream.idempotentIds());
      }
      return stream;
    } catch (MalformedBytes e) {
      stream.discard();
      throw e;
    }
  }

  private static Node thawNode(ByteReader in, EntryId below) {
    EntryId first = EntryId.readFrom(in);
    int size = in.skipSized();
    byte[] bytes = Arrays.copyOfRange(in.array(), in.position() - size, in.position());
    Node node = new Node(first.ms(), first.seq(), bytes, size);
    Entry entry = new Entry();
    node.lastMs = below.ms();
    node.lastSeq = below.seq();
    for (NodeScanner scanner = new NodeScanner(node); scanner.next(); node.entries++) {
      require(scanner.compareTo(node.lastId()) > 0, "IDs do not rise");
      require(node.entries > 0 || scanner.compareTo(first) == 0, "a node misstates its first ID");
      node.lastMs = scanner.ms;
      node.lastSeq = scanner.seq;
      node.live += scanner.isLive() ? 1 : 0;
      require(scanner.show(entry).hasOneValuePerName(), "names and values do not pair up");
    }
    require(node.live > 0, "a node is empty");
    return node;
  }

  private static void thawGroup(ByteReader in, Stream stream) {
    Name name = Name.readFrom(in);
    require(stream.group(name) == null, "a group is there twice");
    Group group = stream.restoreGroup(name, EntryId.readFrom(in), in.readVarint());
    for (int consumers = in.readInt(in.remaining()); consumers > 0; consumers--) {
      group.restoreConsumer(
          Name.readFrom(in), in.readVarint(), in.readVarint(), in.readByte() != 0);
    }
    Delivery delivery = null;
    for (int length; (length = in.readInt(PendingPage.MAX_RUN_LENGTH)) > 0; ) {
      EntryId first = EntryId.readFrom(in);
      require(EntryId.hasRoom(first.seq(), length), "pending IDs overflow");
      if (in.readByte() != 0) {
        delivery = Delivery.readFrom(in, group).inTurn(in.readVarint());
      }
      if (delivery == null) {
        throw new MalformedBytes("pending entries have no state");
      }
      group.pending().put(new PendingRun(first, length, delivery));
      stream.noteUsed(first.plus(length - 1));
    }
  }

  private static void thawIdempotentIds(ByteReader in, IdempotentIds ids) {
    IdempotentIds.Window window = IdempotentIds.Window.readFrom(in);
    require(window.seconds() > 0 && window.maxPerProducer() > 0, "a window holds no IDs");
    ids.restore(window, in.readVarint(), in.readVarint());
    for (int uses = in.readInt(in.remaining()); uses > 0; uses--) {
      IdempotentIds.Use use = IdempotentIds.Use.readFrom(in);
      require(use.atMs() <= LATEST_USE_MS, "an idempotent ID could never be forgotten");
      ids.put(use);
    }
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new MalformedBytes(problem);
    }
  }
}
