package io.sluice.bench;

import java.util.ArrayList;
import java.util.List;

/** The entries of a stream to be read. Their IDs are fixed, so every reply is known in advance. */
final class Backlog {
  static final int ENTRIES = 50_000;
  static final int PAGE_ENTRIES = 1000;

  /** With these, the IDs look like those a server picks for a million entries a second. */
  private static final long FIRST_MS = 1_700_000_000_000L;

  private static final int ENTRIES_PER_MS = 1000;

  /** One request's part of a pass over the stream. */
  record Page(int pass, int firstIndex, int count) {
    int endIndex() {
      return firstIndex + count;
    }
  }

  private final EntryFormat format;
  private final List<byte[]> fullPages = new ArrayList<>();

  Backlog(PayloadPool payloads) {
    format = new EntryFormat(payloads);
    pages(ENTRIES).forEach(page -> fullPages.add(encode(page)));
  }

  static String id(int index) {
    return (FIRST_MS + index / ENTRIES_PER_MS) + "-" + index % ENTRIES_PER_MS;
  }

  /** The pages that hold this many entries, going back to the start after each pass. */
  static List<Page> pages(int entries) {
    List<Page> pages = new ArrayList<>();
    for (int read = 0; read < entries; read += PAGE_ENTRIES) {
      pages.add(new Page(read / ENTRIES, read % ENTRIES, Math.min(PAGE_ENTRIES, entries - read)));
    }
    return pages;
  }

  List<Exchange> fill(String key) {
    return pages(ENTRIES).stream().map(page -> add(key, page)).toList();
  }

  /** The page's entries as a reply holds them, without the array's header. */
  byte[] entries(Page page) {
    return page.count() == PAGE_ENTRIES
        ? fullPages.get(page.firstIndex() / PAGE_ENTRIES)
        : encode(page);
  }

  Exchange deliver(String key, String group, String consumer, Page page) {
    GroupRead read = new GroupRead(key, group, consumer, page.count());
    return new Exchange("XREADGROUP", read.request(), List.of(read.replyHead(), entries(page)));
  }

  private Exchange add(String key, Page page) {
    RespBuffer requests = new RespBuffer();
    RespBuffer replies = new RespBuffer();
    for (int index = page.firstIndex(); index < page.endIndex(); index++) {
      format.writeAdd(requests, format.addHead(key, id(index)), index);
      replies.bulks(id(index));
    }
    return new Exchange("XADD", requests, List.of(replies.toBytes()));
  }

  private byte[] encode(Page page) {
    RespBuffer entries = new RespBuffer();
    for (int index = page.firstIndex(); index < page.endIndex(); index++) {
      format.writeEntry(entries, id(index), index);
    }
    return entries.toBytes();
  }
}
