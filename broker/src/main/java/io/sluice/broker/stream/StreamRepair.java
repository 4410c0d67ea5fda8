package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** What a check or a salvage needs of a stream's blocks, and a running broker does not. */
public final class StreamRepair {
  /** A block, with the IDs and the number of its live entries. */
  public record Extent(BlockBody body, EntryId first, EntryId last, int entries) {}

  private StreamRepair() {}

  public static List<Extent> blocksOf(Stream stream) {
    return stream.log().blockSnapshot().stream()
        .map(block -> new Extent(block.body, block.firstId(), block.lastId(), block.live))
        .toList();
  }

  /** Reads every entry of a stream's block, and throws {@link MalformedBytes} if one is amiss. */
  public static void verify(BlockBody body) {
    parse(body.image());
    Block block = Objects.requireNonNull(body.block);
    NodeList nodes = block.nodes();
    MalformedBytes.require(
        nodes.live() == block.live
            && nodes.live() > 0
            && nodes.firstId().equals(block.firstId())
            && nodes.topId().equals(block.lastId()),
        "a block does not hold what the checkpoint says");
  }

  /** Reads every entry of an image in the same way, and returns its lowest live ID. */
  public static EntryId firstIdOf(ByteReader image) {
    return parse(image).firstId();
  }

  private static NodeList parse(ByteReader image) {
    NodeList nodes = BlockImage.read(image, new MemoryMeter());
    MalformedBytes.require(nodes.count() > 0, "a block is empty");
    Entry entry = new Entry();
    EntryId top = EntryId.MIN;
    for (Node node : nodes.toList()) {
      int live = 0;
      for (NodeScanner scanner = new NodeScanner(node); scanner.next(); top = scanner.id()) {
        MalformedBytes.require(scanner.compareTo(top) > 0, "a block's IDs do not rise");
        MalformedBytes.require(
            scanner.show(entry).hasOneValuePerName(), "a block's names and values do not pair up");
        live += scanner.isLive() ? 1 : 0;
      }
      MalformedBytes.require(
          live > 0 && live == node.live && top.equals(node.lastId()),
          "a node does not hold what its block says");
    }
    return nodes;
  }

  /** Tells whether the stream has entries after its blocks, so that no block can be added. */
  public static boolean hasOpenNodes(Stream stream) {
    return stream.log().open().count() > 0;
  }

  /** Adds those entries of a body that are above the stream's own, and returns how many. */
  public static long adopt(Stream stream, Function<EntryLog, BlockBody> newBody) {
    BlockBody body = newBody.apply(stream.log());
    NodeList nodes = BlockImage.read(body.image(), new MemoryMeter());
    raiseLastId(stream, nodes.last().lastId());
    nodes.remove(EntryId.MIN, Objects.requireNonNullElse(stream.topId(), EntryId.MIN));
    if (nodes.count() == 0) {
      body.release();
    } else {
      stream.log().add(Block.of(body, nodes));
    }
    return nodes.live();
  }

  /** Makes the counters allow for the entries that there are, and for an ID that has been used. */
  public static void raiseLastId(Stream stream, EntryId used) {
    long added = stream.entriesAdded();
    stream.restoreCounters(
        EntryId.max(stream.lastId(), used),
        Long.compareUnsigned(added, stream.length()) < 0 ? stream.length() : added,
        stream.maxDeletedId());
  }

  /** Seals the stream's full nodes if they take at least this much, as a checkpoint does. */
  public static void seal(Stream stream, int leastBytes) {
    if (stream.log().looseBytes() >= leastBytes) {
      stream.log().sealLooseNodes();
    }
  }
}
