package io.sluice.broker.grpc;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.function.BooleanSupplier;

/**
 * Pieces one connection's HTTP/2 frames together, and knows what that takes. Netty's own way lets
 * the buffer of a busy connection grow to many frames.
 */
final class FrameCumulator implements ByteToMessageDecoder.Cumulator {
  private final BooleanSupplier crowded;
  private ByteBuf latest = Unpooled.EMPTY_BUFFER;

  /** While it is crowded, buffers are of the exact size, and on the heap, where there is room. */
  FrameCumulator(BooleanSupplier crowded) {
    this.crowded = crowded;
  }

  @Override
  public ByteBuf cumulate(ByteBufAllocator allocator, ByteBuf earlier, ByteBuf input) {
    if (!earlier.isReadable() && !crowded.getAsBoolean()) {
      earlier.release();
      latest = input;
      return latest;
    }
    try {
      if (earlier.writableBytes() >= input.readableBytes()) {
        latest = earlier.writeBytes(input);
      } else {
        int bytes = earlier.readableBytes() + input.readableBytes();
        latest =
            crowded.getAsBoolean()
                ? Unpooled.buffer(bytes)
                : allocator.buffer(allocator.calculateNewCapacity(bytes, Integer.MAX_VALUE));
        latest.writeBytes(earlier).writeBytes(input);
        earlier.release();
      }
      return latest;
    } finally {
      input.release();
    }
  }

  /** Returns the size of the buffer that the decoder has kept. Ask right after each read. */
  int keptBytes() {
    if (latest.refCnt() == 0) {
      latest = Unpooled.EMPTY_BUFFER;
    }
    return latest.capacity();
  }
}
