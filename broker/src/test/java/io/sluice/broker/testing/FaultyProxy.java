package io.sluice.broker.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A loopback relay in front of a test's broker, whose connections can lose data or be cut. */
public final class FaultyProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final int targetPort;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();

  public FaultyProxy(int targetPort) {
    this.targetPort = targetPort;
    try {
      listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    inBackground(this::acceptAll);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public String url() {
    return "sluice://127.0.0.1:" + port();
  }

  /** From now on, the open connections carry requests and lose every reply. */
  public void loseReplies() {
    links.forEach(link -> link.losesReplies = true);
  }

  /** From now on, the open connections carry replies and lose every request. */
  public void loseRequests() {
    links.forEach(link -> link.losesRequests = true);
  }

  /** Closes the open connections. New ones work. */
  public void cut() {
    links.forEach(Link::close);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }

  private void acceptAll() {
    while (!listener.isClosed()) {
      Link link = new Link();
      try {
        link.client = listener.accept();
        link.server.connect(new InetSocketAddress(listener.getInetAddress(), targetPort));
        link.client.setTcpNoDelay(true);
        link.server.setTcpNoDelay(true);
        links.add(link);
        inBackground(() -> link.relay(link.client, link.server));
        inBackground(() -> link.relay(link.server, link.client));
      } catch (IOException closedOrBrokerDown) {
        link.close();
      }
    }
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "faulty-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  private final class Link {
    final Socket server = new Socket();
    Socket client = new Socket();
    volatile boolean losesReplies;
    volatile boolean losesRequests;

    void relay(Socket from, Socket to) {
      byte[] chunk = new byte[64 << 10];
      try {
        for (int count; (count = from.getInputStream().read(chunk)) > 0; ) {
          if (!(from.equals(server) ? losesReplies : losesRequests)) {
            to.getOutputStream().write(chunk, 0, count);
          }
        }
        close();
      } catch (IOException cutShort) {
        close();
      }
    }

    void close() {
      links.remove(this);
      try {
        client.close();
        server.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
