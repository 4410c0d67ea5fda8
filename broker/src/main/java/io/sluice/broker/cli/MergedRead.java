package io.sluice.broker.cli;

import static java.util.Objects.requireNonNull;

import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.consumer.Browser;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads a range of each of a topic's partitions as one sequence, in the order of the times in the
 * IDs. It holds two pages of each, whatever the length of the ranges.
 */
final class MergedRead {
  /** Both ends are included, and are in one partition. Going back, the newer comes first. */
  record Range(MessageId from, MessageId to) {}

  /** The size that the pages of all partitions aim for together. */
  private static final int PAGES_BYTES = 2 << 20;

  /** With smaller pages, the calls would cost more than the messages. */
  private static final int MIN_PAGE_BYTES = 32 << 10;

  /** Roughly what a message or a header takes besides its bytes. */
  private static final int OBJECT_BYTES = 64;

  /** Few, since nothing is known yet of the messages' size. */
  private static final int FIRST_PAGE_MESSAGES = 16;

  static final Comparator<MessageId> BY_TIME =
      Comparator.comparing(MessageId::ms, Long::compareUnsigned)
          .thenComparing(MessageId::seq, Long::compareUnsigned)
          .thenComparingInt(MessageId::partition);

  private final Browser browser;
  private final String topic;
  private final int pageBytes;
  private final PriorityQueue<Cursor> cursors;

  MergedRead(Browser browser, String topic, List<Range> ranges, boolean back) {
    this.browser = browser;
    this.topic = topic;
    this.pageBytes = Math.max(MIN_PAGE_BYTES, PAGES_BYTES / Math.max(1, ranges.size()));
    this.cursors =
        new PriorityQueue<>(
            Comparator.comparing(
                cursor -> cursor.head().id(), back ? BY_TIME.reversed() : BY_TIME));
    // Every first page is asked for before any is waited for.
    List<Cursor> all = ranges.stream().map(Cursor::new).toList();
    all.forEach(this::advance);
  }

  /** Returns null at the end. */
  @Nullable Message next() {
    Cursor first = cursors.poll();
    if (first == null) {
      return null;
    }
    Message message = first.head();
    advance(first);
    return message;
  }

  /** Returns where each partition that has more would go on. */
  List<MessageId> remaining() {
    return cursors.stream().map(cursor -> cursor.head().id()).toList();
  }

  private void advance(Cursor cursor) {
    if (cursor.advance()) {
      cursors.add(cursor);
    }
  }

  private static long bytesOf(Message message) {
    byte[] key = message.key();
    long bytes = (long) OBJECT_BYTES + message.value().length + (key == null ? 0 : key.length);
    for (Header header : message.headers()) {
      bytes += OBJECT_BYTES + header.nameBytes().length + header.value().length;
    }
    return bytes;
  }

  private final class Cursor {
    private final MessageId end;
    private int pageMessages = FIRST_PAGE_MESSAGES;
    private @Nullable CompletableFuture<Page<Message>> nextPage;
    private Iterator<Message> page = Collections.emptyIterator();
    private @Nullable Message head;

    Cursor(Range range) {
      this.end = range.to();
      this.nextPage = browser.read(topic, range.from(), end, pageMessages);
    }

    Message head() {
      return requireNonNull(head);
    }

    boolean advance() {
      while (!page.hasNext() && nextPage != null) {
        Page<Message> arrived = nextPage.join();
        page = arrived.items().iterator();
        resizeAfter(arrived.items());
        nextPage =
            arrived.next().map(from -> browser.read(topic, from, end, pageMessages)).orElse(null);
      }
      head = page.hasNext() ? page.next() : null;
      return head != null;
    }

    /** Pages grow by steps, so that a short read fetches little that it will not use. */
    private void resizeAfter(List<Message> last) {
      long bytes = last.stream().mapToLong(MergedRead::bytesOf).sum();
      long fitting = (long) pageBytes * last.size() / Math.max(1, bytes);
      pageMessages = (int) Math.max(1, Math.min(fitting, 4L * pageMessages));
    }
  }
}
