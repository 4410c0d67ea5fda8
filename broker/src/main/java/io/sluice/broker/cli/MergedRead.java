package io.sluice.broker.cli;

import static java.util.Objects.requireNonNull;

import io.sluice.client.MessageId;
import io.sluice.client.internal.Ids;
import io.sluice.protocol.Limits;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.ReadResponse;
import io.sluice.v1.StoredMessage;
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
  private static final int MIN_PAGE_BYTES = 16 << 10;

  /** Few, since nothing is known yet of the messages' size. */
  private static final int FIRST_PAGE_MESSAGES = 16;

  static final Comparator<MessageId> BY_TIME =
      Comparator.comparing(MessageId::ms, Long::compareUnsigned)
          .thenComparing(MessageId::seq, Long::compareUnsigned)
          .thenComparingInt(MessageId::partition);

  private final Browser browser;
  private final int pageBytes;
  private final PriorityQueue<Cursor> cursors;

  MergedRead(Browser browser, String topic, List<Range> ranges, boolean back) {
    this.browser = browser;
    this.pageBytes = Math.max(MIN_PAGE_BYTES, PAGES_BYTES / Math.max(1, ranges.size()));
    this.cursors =
        new PriorityQueue<>(
            Comparator.comparing(
                cursor -> cursor.head().id(), back ? BY_TIME.reversed() : BY_TIME));
    ReadRequest request = ReadRequest.newBuilder().setTopic(topic).setReverse(back).build();
    // Every first page is asked for before any is waited for.
    List<Cursor> all =
        ranges.stream().map(range -> new Cursor(request.toBuilder(), range)).toList();
    all.forEach(this::advance);
  }

  /** Returns null at the end. */
  @Nullable PrintedMessage next() {
    Cursor first = cursors.poll();
    if (first == null) {
      return null;
    }
    PrintedMessage message = first.head();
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

  private final class Cursor {
    private final ReadRequest.Builder request;
    private @Nullable CompletableFuture<ReadResponse> nextPage;
    private Iterator<StoredMessage> page = Collections.emptyIterator();
    private @Nullable PrintedMessage head;

    Cursor(ReadRequest.Builder request, Range range) {
      this.request = request.setStart(Ids.toWire(range.from())).setEnd(Ids.toWire(range.to()));
      this.nextPage = browser.read(request.setMaxMessages(FIRST_PAGE_MESSAGES).build());
    }

    PrintedMessage head() {
      return requireNonNull(head);
    }

    boolean advance() {
      while (!page.hasNext() && nextPage != null) {
        ReadResponse arrived = nextPage.join();
        page = arrived.getMessagesList().iterator();
        nextPage = arrived.hasNext() ? askAfter(arrived) : null;
      }
      head = page.hasNext() ? PrintedMessage.of(page.next()) : null;
      return head != null;
    }

    /** Pages grow by steps, so that a short read fetches little that it will not use. */
    private CompletableFuture<ReadResponse> askAfter(ReadResponse last) {
      long fitting = (long) pageBytes * last.getMessagesCount() / last.getSerializedSize();
      int most = Math.min(4 * request.getMaxMessages(), Limits.MAX_BATCH_MESSAGES);
      return browser.read(
          request
              .setStart(last.getNext())
              .setMaxMessages((int) Math.max(1, Math.min(fitting, most)))
              .build());
    }
  }
}
