package io.sluice.protocol;

import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;

/**
 * The HTTP/2 settings of both ends. With the protocol's own, 64 KiB windows and 16 KiB frames, each
 * batch would wait for several round trips and be pieced together from several frames.
 */
public final class Http2 {
  /** The metadata by which a call chooses a database other than 0. */
  public static final String DATABASE_HEADER = "sluice-db";

  public static final int CONNECTION_WINDOW_BYTES = 32 << 20;

  /** The size of a batch on a stream: the other end works on one while the next is on its way. */
  public static final int BATCH_BYTES = 120 << 10;

  private static final int STREAM_WINDOW_BYTES = 8 << 20;
  private static final int FRAME_BYTES = 128 << 10;

  private Http2() {}

  /** Closes a connection at once. The public way first waits for the other end to read. */
  public static void abort(HttpConnection connection) {
    Sockets.abort(((ConnectionBase) connection).channelHandlerContext());
  }

  public static Http2Settings settings() {
    return new Http2Settings()
        .setInitialWindowSize(STREAM_WINDOW_BYTES)
        .setMaxFrameSize(FRAME_BYTES);
  }
}
