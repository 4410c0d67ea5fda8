package io.sluice.protocol;

import com.google.protobuf.CodedInputStream;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.buffer.BufferInternal;
import java.nio.ByteBuffer;

/** Moves bytes between arrays and Vert.x buffers without the copy that the public API makes. */
public final class Payloads {
  private Payloads() {}

  /** Returns a view of part of an array, which must not change while the view is in use. */
  public static Buffer wrap(byte[] bytes, int offset, int length) {
    return BufferInternal.buffer(
        Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(bytes, offset, length)));
  }

  /** Returns the bytes of a received buffer as an array-backed view. */
  public static ByteBuffer view(Buffer buffer) {
    ByteBuf bytes = ((BufferInternal) buffer).getByteBuf();
    return bytes.hasArray()
        ? ByteBuffer.wrap(
                bytes.array(), bytes.arrayOffset() + bytes.readerIndex(), bytes.readableBytes())
            .slice()
        : ByteBuffer.wrap(ByteBufUtil.getBytes(bytes));
  }

  /** Returns a Protobuf reader over a view from {@link #view}. */
  public static CodedInputStream reader(ByteBuffer view) {
    return CodedInputStream.newInstance(view.array(), view.arrayOffset(), view.remaining());
  }
}
