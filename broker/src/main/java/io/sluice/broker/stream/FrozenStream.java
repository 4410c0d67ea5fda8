package io.sluice.broker.stream;

import static io.sluice.broker.bytes.MalformedBytes.require;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.ItemSink;
import io.sluice.broker.bytes.ItemSource;
import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Turns a whole stream into bytes and back. Nodes are copied as they are, and blocks are named by
 * their place on disk.
 *
 * <p>Freezing takes the state as it is at the call, but leaves the writing of long lists for later.
 */
public final class FrozenStream {
  /** A list of up to this many items is quicker to write than to set aside. */
  private static final int SHORT_LIST = 64;

  // The flags that say what ends a stream.
  private static final int HAS_RETENTION = 1;
  private static final int HAS_MARK = 2;
  private static final int HAS_ORIGIN = 4;

  private static final long LATEST_USE_MS =
      Long.MAX_VALUE - IdempotentIds.Window.MAX_SECONDS * 1000L;

  private FrozenStream() {}

  public static void freeze(Stream stream, ItemSink sink) {
    ByteWriter out = sink.next();
    stream.lastId().writeTo(out);
    out.writeVarint(stream.entriesAdded());
    stream.maxDeletedId().writeTo(out);
    writeList(stream.log().blockSnapshot(), Block::writeTo, sink);
    NodeList nodes = stream.log().open();
    sink.next().writeVarint(nodes.count());
    for (int i = 0; i < nodes.count(); i++) {
      out = sink.next();
      nodes.get(i).firstId().writeTo(out);
      out.writeSized(nodes.get(i).bytes, 0, nodes.get(i).size);
    }
    sink.next().writeByte(nodes.tailClosed ? 1 : 0);
    sink.next().writeVarint(stream.groups().size());
    stream.groups().values().forEach(group -> FrozenGroup.freeze(group, sink));
    sink.next().writeByte(stream.hasIdempotentIds() ? 1 : 0);
    if (stream.hasIdempotentIds()) {
      freeze(stream.idempotentIds(), sink);
    }
    Timetable timetable = stream.timetable();
    sink.next()
        .writeByte(
            (stream.retainer() == null ? 0 : HAS_RETENTION)
                | (timetable == null ? 0 : HAS_MARK)
                | (stream.origin().length() == 0 ? 0 : HAS_ORIGIN));
    if (stream.retainer() != null) {
      stream.retention().writeTo(sink.next());
    }
    if (timetable != null) {
      timetable.mark().writeTo(sink.next());
    }
    if (stream.origin().length() > 0) {
      stream.origin().writeTo(sink.next());
    }
  }

  private static void freeze(IdempotentIds ids, ItemSink sink) {
    IdempotentIds.Report report = ids.report();
    ByteWriter out = sink.next();
    report.window().writeTo(out);
    out.writeVarint(report.added());
    out.writeVarint(report.duplicates());
    writeList(new ArrayList<>(ids.uses()), IdempotentIds.Use::writeTo, sink);
  }

  /** Neither the list nor its items may change afterwards. */
  private static <T> void writeList(List<T> items, BiConsumer<T, ByteWriter> form, ItemSink sink) {
    sink.next().writeVarint(items.size());
    Consumer<ItemSink> writer = to -> items.forEach(item -> form.accept(item, to.next()));
    if (items.size() <= SHORT_LIST) {
      writer.accept(sink);
    } else {
      sink.later(writer);
    }
  }

  /**
   * Fills an empty stream with all that another has, and reports no effects for doing so. A copy of
   * delayed entries is a plain stream, or they would be delivered twice.
   */
  public static void copy(Stream source, Stream target) {
    target.restoreCounters(source.lastId(), source.entriesAdded(), source.maxDeletedId());
    source.log().blockSnapshot().forEach(block -> target.log().add(block.copyFor(target.log())));
    source.log().open().toList().forEach(node -> target.log().add(node.copy()));
    target.log().setTailClosed(source.log().open().tailClosed);
    for (Group group : source.groups().values()) {
      ByteWriter frozen = new ByteWriter(0);
      FrozenGroup.freeze(group, ItemSink.into(frozen));
      ByteReader in = frozen.reader();
      FrozenGroup.thaw(() -> in, target);
    }
    if (source.hasIdempotentIds()) {
      IdempotentIds.Report report = source.idempotentIds().report();
      target.idempotentIds().restore(report.window(), report.added(), report.duplicates());
      source.idempotentIds().uses().forEach(target.idempotentIds()::put);
    }
    target.restoreRetention(source.retention());
  }

  /**
   * Fills an empty stream with what {@link #freeze} wrote, and reports no effects for doing so. The
   * bytes are checked far enough that no operation on the result can go wrong.
   *
   * @throws MalformedBytes if they are not a frozen stream. The stream should then be discarded
   */
  public static void thaw(ItemSource source, Stream stream) {
    ByteReader in = source.next();
    stream.restoreCounters(EntryId.readFrom(in), in.readVarint(), EntryId.readFrom(in));
    EntryId top = EntryId.MIN;
    for (int blocks = count(source); blocks > 0; blocks--) {
      Block block = Block.readFrom(source.next(), stream.log());
      stream.log().add(block);
      require(block.startsAfter(top) && !block.endsBefore(block.firstId()), "IDs do not rise");
      top = block.lastId();
    }
    for (int nodes = count(source); nodes > 0; nodes--) {
      Node node = thawNode(source.next(), top);
      stream.log().add(node);
      top = node.lastId();
    }
    stream.log().setTailClosed(source.next().readByte() != 0);
    require(!top.isAfter(stream.lastId()), "an entry is above the last ID");
    for (int groups = count(source); groups > 0; groups--) {
      FrozenGroup.thaw(source, stream);
    }
    if (source.next().readByte() != 0) {
      thawIdempotentIds(source, stream.idempotentIds());
    }
    int flags = source.next().readInt(HAS_RETENTION | HAS_MARK | HAS_ORIGIN);
    if ((flags & HAS_RETENTION) != 0) {
      stream.restoreRetention(Retention.readFrom(source.next()));
    }
    if ((flags & HAS_MARK) != 0) {
      stream.restoreMoved(Timetable.Mark.readFrom(source.next()));
    }
    if ((flags & HAS_ORIGIN) != 0) {
      stream.restoreOrigin(Name.readFrom(source.next()));
    }
  }

  private static Node thawNode(ByteReader in, EntryId below) {
    EntryId first = EntryId.readFrom(in);
    byte[] bytes = in.readSized();
    Node node = new Node(first.ms(), first.seq(), bytes, bytes.length);
    Entry entry = new Entry();
    node.setLastId(below);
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

  private static void thawIdempotentIds(ItemSource source, IdempotentIds ids) {
    ByteReader in = source.next();
    IdempotentIds.Window window = IdempotentIds.Window.readFrom(in);
    require(window.seconds() > 0 && window.maxPerProducer() > 0, "a window holds no IDs");
    ids.restore(window, in.readVarint(), in.readVarint());
    for (int uses = count(source); uses > 0; uses--) {
      IdempotentIds.Use use = IdempotentIds.Use.readFrom(source.next());
      require(use.atMs() <= LATEST_USE_MS, "an idempotent ID could never be forgotten");
      ids.put(use);
    }
  }

  private static int count(ItemSource source) {
    return source.next().readInt(Integer.MAX_VALUE);
  }
}
