package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.bytes.Varints;

/**
 * The stored form of a block.
 *
 * <pre>
 * image = database sized(key) node*
 * node  = firstId lastId entries live sized(bytes)
 * </pre>
 *
 * The key is the one that the stream had at the time. Only a salvage reads it.
 */
public final class BlockImage {
  static final int MAX_NODE_HEADER_BYTES = 7 * Varints.MAX_BYTES;

  private BlockImage() {}

  /** Returns the most that the image takes before its first node. */
  static int headerBytes(Stream stream) {
    return 2 * Varints.MAX_BYTES + stream.key().length();
  }

  /** Returns the most that a node adds to the image. */
  static int bytesFor(Node node) {
    return MAX_NODE_HEADER_BYTES + node.size;
  }

  static void write(Stream stream, NodeList nodes, ByteWriter out) {
    out.writeVarint(stream.database());
    stream.key().writeTo(out);
    for (int i = 0; i < nodes.count(); i++) {
      Node node = nodes.get(i);
      node.firstId().writeTo(out);
      node.lastId().writeTo(out);
      out.writeVarint(node.entries);
      out.writeVarint(node.live);
      out.writeSized(node.bytes, node.offset, node.size);
    }
  }

  /** Reads the start of an image. */
  public static StreamKey readKey(ByteReader in) {
    return new StreamKey(in.readInt(Integer.MAX_VALUE), Name.readFrom(in));
  }

  /** Returns nodes that are views of the image. */
  static NodeList read(ByteReader in, MemoryMeter memory) {
    readKey(in);
    NodeList nodes = new NodeList(memory);
    while (in.hasRemaining()) {
      Node node = new Node(in.readVarint(), in.readVarint(), in.array(), 0);
      node.setLastId(EntryId.readFrom(in));
      node.entries = in.readInt(Integer.MAX_VALUE);
      node.live = in.readInt(node.entries);
      node.size = in.skipSized();
      node.offset = in.position() - node.size;
      nodes.add(node);
    }
    return nodes;
  }
}
