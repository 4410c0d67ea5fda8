package io.sluice.client.internal;

import io.sluice.client.ClientBuilder;
import io.sluice.client.SluiceException;
import io.sluice.v1.BackupChunk;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Fetches one backup from a broker, for the command line. */
public final class BackupClient implements AutoCloseable {

  /** The first chunk waits for a checkpoint, and perhaps for the one before it. */
  private static final long SILENCE_MS = 300_000;

  /** Takes the chunks, on the client's I/O thread. By blocking it slows the broker down. */
  @FunctionalInterface
  public interface Sink {
    void write(String path, ByteBuffer bytes, long totalBytes) throws IOException;
  }

  private final Channel channel;

  private BackupClient(Channel channel) {
    this.channel = channel;
  }

  /** The settings of a backup's connection. */
  public static final class Builder extends ClientBuilder<Builder> {
    public Builder(String url) {
      super(url);
    }

    public BackupClient connect() {
      return new BackupClient(openChannel());
    }

    @Override
    protected Builder self() {
      return this;
    }
  }

  public CompletableFuture<Void> ping() {
    return channel.ping();
  }

  /**
   * Returns once the sink has had everything, or throws its failure or a {@link SluiceException}.
   */
  public void download(Sink sink) throws IOException {
    Download download = new Download(sink);
    if (!channel.execute(download::start)) {
      throw Failures.closed(false);
    }
    try {
      download.done.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw e;
    }
  }

  @Override
  public void close() {
    Channel.await(channel.closeAfter(CompletableFuture.completedFuture(null)));
  }

  private final class Download implements Exchange.Listener {
    final CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    private final Sink sink;
    private Channel.Timer silence = Channel.Timer.NONE;
    private @Nullable Exchange exchange;
    private long receivedBytes;
    private long totalBytes = -1;

    Download(Sink sink) {
      this.sink = sink;
    }

    void start() {
      channel.links.open(Rpc.TAKE_BACKUP, this, this::request, this::fail);
    }

    private void request(Exchange opened) {
      exchange = opened;
      opened.write(Buffer.buffer());
      opened.endRequests();
      awaitChunk();
    }

    private void awaitChunk() {
      silence.cancel();
      silence =
          channel.schedule(SILENCE_MS, () -> fail(Failures.timedOut(SILENCE_MS, false, null)));
    }

    @Override
    public void onReply(ByteBuffer reply) throws IOException {
      BackupChunk chunk = BackupChunk.parseFrom(reply);
      receivedBytes += chunk.getData().size();
      totalBytes = chunk.getTotalBytes();
      try {
        sink.write(chunk.getPath(), chunk.getData().asReadOnlyByteBuffer(), totalBytes);
        awaitChunk();
      } catch (IOException | RuntimeException e) {
        fail(e);
      }
    }

    @Override
    public void onEnd(@Nullable SluiceException failure) {
      if (failure != null) {
        fail(failure);
      } else if (receivedBytes != totalBytes) {
        fail(Failures.lost("the backup ended before its last byte", null));
      } else {
        silence.cancel();
        done.complete(null);
      }
    }

    private void fail(Exception cause) {
      silence.cancel();
      if (exchange != null) {
        exchange.cancel();
      }
      done.completeExceptionally(cause);
    }
  }
}
