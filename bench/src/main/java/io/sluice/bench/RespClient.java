package io.sluice.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Holds conversations on many connections from one thread. It shares the cores with the server, so
 * a small batch costs it one write, one read and no allocation.
 */
final class RespClient implements Closeable {
  private final Selector selector = Selector.open();
  private final List<Line> lines = new ArrayList<>();
  private final Duration stallLimit;
  private int unfinished;

  RespClient(int port, int connections, Duration stallLimit) throws IOException {
    this.stallLimit = stallLimit;
    for (int i = 0; i < connections; i++) {
      SocketChannel channel =
          SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      SelectionKey key = channel.register(selector, 0);
      Line line = new Line(key);
      key.attach(line);
      lines.add(line);
    }
  }

  /** Gives each conversation a connection, and returns when all are over. */
  void run(List<Conversation> conversations) throws IOException {
    unfinished = conversations.size();
    for (int i = 0; i < conversations.size(); i++) {
      lines.get(i).begin(conversations.get(i));
    }
    Consumer<SelectionKey> onReady = key -> ((Line) key.attachment()).onReady();
    while (unfinished > 0) {
      if (selector.select(onReady, stallLimit.toMillis()) == 0) {
        throw new BenchFailure(
            "The server was silent for %d s while %d connections waited for replies."
                .formatted(stallLimit.toSeconds(), unfinished));
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (Line line : lines) {
      line.channel.close();
    }
    selector.close();
  }

  /** A connection and its current conversation. */
  private final class Line {
    private final SelectionKey key;
    private final SocketChannel channel;
    private final RespBuffer out = new RespBuffer();
    private final ReplyScanner in = new ReplyScanner();
    private Conversation conversation = new Script(List.of());

    Line(SelectionKey key) {
      this.key = key;
      this.channel = (SocketChannel) key.channel();
    }

    void begin(Conversation next) throws IOException {
      conversation = next;
      ask();
    }

    private void ask() throws IOException {
      out.clear();
      if (conversation.ask(out)) {
        send();
      } else {
        key.interestOps(0);
        unfinished--;
      }
    }

    void onReady() {
      try {
        if (key.isWritable()) {
          send();
        }
        if (key.isReadable()) {
          in.readFrom(channel);
          if (conversation.hear(in)) {
            in.requireNothingMore();
            ask();
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void send() throws IOException {
      boolean sentAll = out.sendTo(channel);
      key.interestOps(SelectionKey.OP_READ | (sentAll ? 0 : SelectionKey.OP_WRITE));
    }
  }
}
