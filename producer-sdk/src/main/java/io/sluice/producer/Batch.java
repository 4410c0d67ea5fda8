package io.sluice.producer;

import com.google.protobuf.CodedOutputStream;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.WireMessage;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Payloads;
import io.sluice.v1.IdRange;
import io.sluice.v1.PublishRequest;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One {@code PublishRequest}, encoded as its messages arrive, and their futures. Once it has been
 * sent it never changes, so a retry is the same bytes under the same sequence.
 */
final class Batch {
  /** What a message costs besides its bytes: its future, and a callback on that. */
  static final int MESSAGE_OVERHEAD_BYTES = 64;

  final Accumulator.Lane lane;
  final long deadlineNanos;

  /** Completes after the futures of all its messages. */
  final CompletableFuture<@Nullable Void> settled = new CompletableFuture<>();

  private final List<CompletableFuture<MessageId>> futures = new ArrayList<>();
  private byte[] bytes;
  private CodedOutputStream out;
  private int size;
  private long chargedBytes;

  boolean sealed;

  /** Set once a flush waits for it, and so will report its failure. */
  boolean flushed;

  /** Set once an attempt has ended with no answer. */
  boolean mayBeStored;

  Batch(Accumulator.Lane lane, PublishRequest envelope, int capacity, long deadlineNanos) {
    this.lane = lane;
    this.deadlineNanos = deadlineNanos;
    this.size = envelope.getSerializedSize();
    this.bytes = Arrays.copyOf(envelope.toByteArray(), size + capacity);
    this.out = CodedOutputStream.newInstance(bytes, size, capacity);
  }

  boolean hasRoomFor(int encodedBytes) {
    return !sealed && size + encodedBytes <= Http2.BATCH_BYTES;
  }

  CompletableFuture<MessageId> add(WireMessage message) {
    int needed = size + message.encodedBytes();
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, Math.min(2 * size, Http2.BATCH_BYTES)));
      out = CodedOutputStream.newInstance(bytes, size, bytes.length - size);
    }
    try {
      message.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    size = needed;
    chargedBytes += message.encodedBytes() + MESSAGE_OVERHEAD_BYTES;
    CompletableFuture<MessageId> future = new CompletableFuture<>();
    futures.add(future);
    return future;
  }

  int size() {
    return size;
  }

  int messages() {
    return futures.size();
  }

  /** Returns its share of the producer's buffer. */
  long chargedBytes() {
    return chargedBytes;
  }

  Buffer request() {
    return Payloads.wrap(bytes, 0, size);
  }

  /** The ranges hold one ID for each message. */
  void confirm(List<IdRange> ranges) {
    int index = 0;
    for (IdRange range : ranges) {
      io.sluice.v1.MessageId first = range.getFirst();
      for (int i = 0; i < range.getCount(); i++) {
        futures
            .get(index++)
            .complete(new MessageId(first.getPartition(), first.getMs(), first.getSeq() + i));
      }
    }
    settled.complete(null);
  }

  /** Returns the failure as its futures have it. */
  SluiceException fail(SluiceException failure) {
    SluiceException reported = mayBeStored ? Failures.withUnknownOutcome(failure) : failure;
    futures.forEach(future -> future.completeExceptionally(reported));
    settled.completeExceptionally(reported);
    return reported;
  }
}
