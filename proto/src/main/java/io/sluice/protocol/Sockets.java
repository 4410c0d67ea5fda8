package io.sluice.protocol;

import io.netty.channel.ChannelHandlerContext;
import java.util.Objects;

/** What both ends do to a socket. */
public final class Sockets {
  private Sockets() {}

  /**
   * Closes it at once. Any handler on the way, HTTP/2 or TLS, would first wait for the other end to
   * read.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static void abort(ChannelHandlerContext socket) {
    Objects.requireNonNullElse(socket.pipeline().firstContext(), socket).close();
  }
}
