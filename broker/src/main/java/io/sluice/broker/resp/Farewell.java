package io.sluice.broker.resp;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.ReferenceCountUtil;
import io.sluice.broker.engine.Engine;

/**
 * Closes a socket after the replies that have been made for it. Closing one that still gets input
 * would reset it and lose replies on their way, so input is dropped until the client falls quiet.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Farewell extends ChannelInboundHandlerAdapter {
  private static final long QUIET_MS = 200;

  private final Engine engine;
  private final ChannelHandlerContext socket;
  private boolean heard;

  private Farewell(Engine engine, ChannelHandlerContext socket) {
    this.engine = engine;
    this.socket = socket;
  }

  static void begin(Engine engine, ChannelHandlerContext socket) {
    Farewell farewell = new Farewell(engine, socket);
    socket.pipeline().addFirst(farewell);
    socket.channel().config().setAutoRead(true);
    engine.whenDurable(
        () ->
            socket.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> farewell.endOutput()));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object input) {
    heard = true;
    ReferenceCountUtil.release(input);
  }

  private void endOutput() {
    ((DuplexChannel) socket.channel()).shutdownOutput();
    heard = true;
    closeIfQuiet();
  }

  private void closeIfQuiet() {
    if (heard) {
      heard = false;
      engine.loop().schedule(QUIET_MS, this::closeIfQuiet);
    } else {
      socket.close();
    }
  }
}
