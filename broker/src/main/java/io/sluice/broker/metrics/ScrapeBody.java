package io.sluice.broker.metrics;

import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/**
 * Renders and compresses a scrape a chunk at a time, off the loop. One thread at a time uses it.
 */
final class ScrapeBody {
  private static final int CHUNK_CHARS = 32 << 10;

  private final Iterator<Consumer<MetricText>> pieces;
  private final MetricText text = new MetricText();
  private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
  private final OutputStream out;

  ScrapeBody(List<Consumer<MetricText>> pieces, boolean gzip) throws IOException {
    this.pieces = pieces.iterator();
    this.out = gzip ? new QuickGzip(chunk) : chunk;
  }

  boolean hasMore() {
    return pieces.hasNext();
  }

  Buffer nextChunk() throws IOException {
    while (pieces.hasNext() && text.length() < CHUNK_CHARS) {
      pieces.next().accept(text);
    }
    out.write(text.take());
    if (!pieces.hasNext()) {
      out.close();
    }
    Buffer bytes = Buffer.buffer(chunk.toByteArray());
    chunk.reset();
    return bytes;
  }

  /** Frees the compressor's native memory. */
  void close() {
    if (out instanceof QuickGzip gzip) {
      gzip.end();
    }
  }

  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, 16 << 10);
      def.setLevel(Deflater.BEST_SPEED);
    }

    void end() {
      def.end();
    }
  }
}
