package io.sluice.broker.access;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/**
 * Bounds one port's TLS handshakes, by closing the oldest. Vert.x shows a connection only after its
 * handshake, so this goes in as the TLS engine. Confined to the loop.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Handshakes extends JdkSSLEngineOptions {
  private final int limit;
  private final Set<ChannelHandlerContext> underWay = new LinkedHashSet<>();

  Handshakes(int limit) {
    this.limit = limit;
    setUseWorkerThread(true);
  }

  /** Vert.x copies a server's options, and the count must be one. */
  @Override
  public Handshakes copy() {
    return this;
  }

  @Override
  public SslContextFactory sslContextFactory() {
    return new DefaultSslContextFactory(SslProvider.JDK, false) {
      @Override
      public SslContext create() throws SSLException {
        return new CountingContext(super.create());
      }
    };
  }

  private void begin(ChannelHandlerContext socket, SslHandler handler) {
    underWay.add(socket);
    handler.handshakeFuture().addListener(ended -> underWay.remove(socket));
    if (underWay.size() > limit) {
      ChannelHandlerContext oldest = underWay.iterator().next();
      underWay.remove(oldest);
      oldest.close();
    }
  }

  private final class CountingContext extends DelegatingSslContext {
    CountingContext(SslContext context) {
      super(context);
    }

    @Override
    protected void initEngine(SSLEngine engine) {}

    @Override
    protected SslHandler newHandler(
        ByteBufAllocator allocator, String host, int port, boolean startTls, Executor executor) {
      return new SslHandler(newEngine(allocator, host, port), startTls, executor) {
        @Override
        public void handlerAdded(ChannelHandlerContext socket) throws Exception {
          super.handlerAdded(socket);
          begin(socket, this);
        }
      };
    }
  }
}
