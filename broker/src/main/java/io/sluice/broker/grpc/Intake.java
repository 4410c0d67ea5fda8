package io.sluice.broker.grpc;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameListenerDecorator;
import io.netty.handler.codec.http2.Http2Stream;
import io.sluice.broker.topic.BrokerException;
import io.sluice.protocol.Sockets;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * What one HTTP/2 connection has sent that the broker has not yet handled: part of a frame, parts
 * of requests, and whole requests of calls that are paused. Confined to the loop.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Intake {
  /** What a waiting frame costs besides its bytes, so that small ones are bounded too. */
  private static final int FRAME_OVERHEAD_BYTES = 128;

  private final Intakes all;
  private final ChannelHandlerContext context;
  private final Http2ConnectionHandler http2;
  private final NavigableMap<Integer, Share> calls = new TreeMap<>();
  private long bytes;
  private int partialFrameBytes;

  /** Starts counting. The context is that of the connection's HTTP/2 handler. */
  Intake(Intakes all, ChannelHandlerContext context) {
    this.all = all;
    this.context = context;
    this.http2 = (Http2ConnectionHandler) context.handler();
    FrameCumulator cumulator = new FrameCumulator(all::isCrowded);
    http2.setCumulator(cumulator);
    http2.decoder().frameListener(new DataFrames());
    http2.connection().addListener(new ClosedStreams());
    context.pipeline().addBefore(context.name(), null, new Reads(cumulator));
  }

  long bytes() {
    return bytes;
  }

  Share open(int streamId) {
    Share share = new Share(streamId);
    calls.put(streamId, share);
    all.calls++;
    return share;
  }

  void setReading(boolean reading) {
    context.channel().config().setAutoRead(reading);
  }

  /** Ends every call, once the replies that it has made are sent. */
  void refuseAll(BrokerException refusal) {
    List.copyOf(calls.values()).forEach(share -> share.onRefused.accept(refusal));
  }

  /** Drops the newest call that holds anything, so that the older ones can finish arriving. */
  void shed(BrokerException refusal) {
    calls.descendingMap().values().stream()
        .filter(share -> share.cost() > 0)
        .findFirst()
        .filter(share -> !share.started && calls.size() > 1)
        .ifPresentOrElse(share -> share.drop(refusal), this::disconnect);
  }

  void disconnect() {
    Sockets.abort(context);
    forget();
  }

  @Override
  public String toString() {
    return String.valueOf(context.channel().remoteAddress());
  }

  private void forget() {
    List.copyOf(calls.values()).forEach(Share::close);
    keepPartialFrame(0);
    all.closed(this);
  }

  private void keepPartialFrame(int frameBytes) {
    charge(frameBytes - partialFrameBytes);
    partialFrameBytes = frameBytes;
  }

  private void charge(long change) {
    bytes += change;
    all.charge(change);
  }

  /** One call's part of the intake. */
  final class Share {
    private final int streamId;
    private Consumer<BrokerException> onRefused = refusal -> {};

    /** Below zero while the rest of an oversized request is being skipped. */
    private long waitingBytes;

    private long overheadBytes;
    private boolean started;
    private boolean closed;

    private Share(int streamId) {
      this.streamId = streamId;
    }

    void onRefused(Consumer<BrokerException> handler) {
      onRefused = handler;
    }

    void handled(long requestBytes) {
      started = true;
      long left = waitingBytes - requestBytes;
      update(left, left > 0 ? overheadBytes * left / waitingBytes : 0);
      all.progressed(Intake.this);
    }

    void handledAll() {
      handled(waitingBytes);
    }

    /**
     * Ends a call of which nothing has run, at once. Clients take this reset as {@code UNAVAILABLE}
     * and as safe to retry. A status would leave the stream open for as long as the client liked.
     */
    void drop(BrokerException refusal) {
      http2.resetStream(context, streamId, Http2Error.REFUSED_STREAM.code(), context.newPromise());
      context.flush();
      onRefused.accept(refusal);
      close();
    }

    /** Vert.x gathers a request in a buffer that doubles, so each byte may take two. */
    private long cost() {
      return waitingBytes > 0 ? 2 * waitingBytes + overheadBytes : 0;
    }

    private void update(long waiting, long overhead) {
      if (!closed) {
        long before = cost();
        waitingBytes = waiting;
        overheadBytes = overhead;
        charge(cost() - before);
      }
    }

    private void close() {
      if (!closed) {
        update(0, 0);
        closed = true;
        calls.remove(streamId);
        all.calls--;
      }
    }
  }

  private final class DataFrames extends Http2FrameListenerDecorator {
    DataFrames() {
      super(http2.decoder().frameListener());
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext ignored, int streamId, ByteBuf data, int padding, boolean last)
        throws Http2Exception {
      Share share = calls.get(streamId);
      if (share != null) {
        share.update(
            share.waitingBytes + data.readableBytes(), share.overheadBytes + FRAME_OVERHEAD_BYTES);
      }
      return super.onDataRead(context, streamId, data, padding, last);
    }
  }

  private final class ClosedStreams extends Http2ConnectionAdapter {
    @Override
    public void onStreamClosed(Http2Stream stream) {
      Share share = calls.get(stream.id());
      if (share != null) {
        share.close();
      }
    }
  }

  private final class Reads extends ChannelInboundHandlerAdapter {
    private final FrameCumulator cumulator;

    Reads(FrameCumulator cumulator) {
      this.cumulator = cumulator;
    }

    @Override
    public void channelRead(ChannelHandlerContext own, Object input) {
      own.fireChannelRead(input);
      if (own.channel().isActive()) {
        keepPartialFrame(cumulator.keptBytes());
        all.hasRead(Intake.this);
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext own) {
      forget();
      own.fireChannelInactive();
    }
  }
}
