package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.sluice.broker.bytes.Name;
import io.sluice.protocol.Limits;
import java.util.function.Function;

/** Cuts a listing into pages. A page's token is the first name that is on it. */
final class Pages {
  /** Leaves room in the reply for the item that goes over. */
  private static final int MAX_BYTES = Limits.MAX_RPC_BYTES / 2;

  private Pages() {}

  /**
   * Visits one page, and returns the next token.
   *
   * @param visitor adds an item to the reply, and returns it
   */
  static ByteString visit(Iterable<Name> names, int pageSize, Function<Name, MessageLite> visitor) {
    int room = pageSize;
    long bytes = 0;
    for (Name name : names) {
      if (room-- == 0 || bytes > MAX_BYTES) {
        return Fields.bytes(name);
      }
      bytes += visitor.apply(name).getSerializedSize();
    }
    return ByteString.EMPTY;
  }
}
