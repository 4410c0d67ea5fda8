package io.sluice.producer;

import com.google.protobuf.CodedOutputStream;
import io.sluice.client.MessageId;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.PublishReply;
import io.sluice.client.internal.WireMessage;
import io.sluice.protocol.Http2;
import io.sluice.protocol.Payloads;
import io.sluice.v1.PublishRequest;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One {@code PublishRequest}, encoded as its messages arrive, and their futures. Once it has been
 * sent it never changes, so a retry is the same bytes under the same sequence.
 */
final class Batch extends PendingSend {
  /** The future of a caller who wants more than the ID. */
  static final class ResultFuture extends CompletableFuture<SendResult> {}

  final Accumulator.Lane lane;

  /** Each is a {@link ResultFuture}, or else takes a {@link MessageId}. */
  private final List<CompletableFuture<?>> futures = new ArrayList<>();

  private final int envelopeBytes;
  private byte[] bytes;
  private CodedOutputStream out;
  private int size;

  boolean sealed;

  /** Set while an earlier {@link AtomicSend} to its topic is under way. */
  boolean held;

  /** Set once an attempt has ended with no answer. */
  boolean mayBeStored;

  Batch(Accumulator.Lane lane, PublishRequest envelope, int capacity, long deadlineMs) {
    super(deadlineMs);
    this.lane = lane;
    this.envelopeBytes = envelope.getSerializedSize();
    this.size = envelopeBytes;
    this.bytes = Arrays.copyOf(envelope.toByteArray(), size + capacity);
    this.out = CodedOutputStream.newInstance(bytes, size, capacity);
  }

  boolean hasRoomFor(int encodedBytes) {
    return !sealed && size + encodedBytes <= Http2.BATCH_BYTES;
  }

  void add(WireMessage message, CompletableFuture<?> future) {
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
    futures.add(future);
  }

  int size() {
    return size;
  }

  @Override
  int messages() {
    return futures.size();
  }

  @Override
  int messageBytes() {
    return size - envelopeBytes;
  }

  Buffer request() {
    return Payloads.wrap(bytes, 0, size);
  }

  /** The reply holds one ID for each message. */
  @SuppressWarnings("unchecked")
  void confirm(PublishReply reply) {
    for (int i = 0; i < futures.size(); i++) {
      CompletableFuture<?> future = futures.get(i);
      if (future instanceof ResultFuture detailed) {
        detailed.complete(reply.nextResult());
      } else {
        ((CompletableFuture<MessageId>) future).complete(reply.nextId());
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
