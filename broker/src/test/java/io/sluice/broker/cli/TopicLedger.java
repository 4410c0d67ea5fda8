package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.Admin;
import io.sluice.client.MessageId;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * What replies have shown of one topic, all of which must outlive a crash. A value is a serial
 * number and bytes that follow from it, so only IDs and serials are kept. Safe for any thread.
 */
final class TopicLedger {
  private static final byte[] NOISE = new byte[4 << 20];
  private static final int PAGE_MESSAGES = 2000;

  static {
    new Random(1).nextBytes(NOISE);
  }

  final String name;
  private final int maxValueBytes;
  private final NavigableMap<MessageId, Integer> serials = new TreeMap<>();
  private final Map<MessageId, Integer> trimmed = new HashMap<>();
  private final BitSet stored = new BitSet();
  private int issued;

  /** Where each check began. The last is where the next will. */
  private final List<MessageId> checkStarts = new ArrayList<>(List.of(MessageId.START));

  TopicLedger(String name, int maxValueBytes) {
    this.name = name;
    this.maxValueBytes = maxValueBytes;
  }

  synchronized byte[] newValue() {
    return valueOf(issued++);
  }

  /** Most values are small, and a few come near the maximum. */
  private byte[] valueOf(int serial) {
    SplittableRandom random = new SplittableRandom(31L * serial + name.hashCode());
    int noiseBytes = (int) (maxValueBytes * Math.pow(random.nextDouble(), 8));
    return ByteBuffer.allocate(Integer.BYTES + noiseBytes)
        .putInt(serial)
        .put(NOISE, random.nextInt(NOISE.length - noiseBytes), noiseBytes)
        .array();
  }

  /** Takes in a confirmed publish, or a message that was read. Returns its serial. */
  synchronized int saw(MessageId id, byte[] value) {
    int serial = value.length < Integer.BYTES ? -1 : ByteBuffer.wrap(value).getInt();
    require(serial >= 0 && Arrays.equals(value, valueOf(serial)), id, "has the wrong bytes");
    Integer known = serials.putIfAbsent(id, serial);
    if (known == null) {
      require(!stored.get(serial), id, "was stored before under another ID");
      stored.set(serial);
    } else {
      require(known == serial, id, "was the ID of another message");
    }
    return serial;
  }

  /** Takes in a confirmed publish whose message others may have read and trimmed already. */
  synchronized void published(MessageId id, byte[] value) {
    Integer serial = trimmed.get(id);
    if (serial == null) {
      saw(id, value);
    } else {
      require(Arrays.equals(value, valueOf(serial)), id, "was the ID of another message");
    }
  }

  synchronized void trimmedBelow(MessageId id) {
    trimmed.putAll(serials.headMap(id));
    serials.headMap(id).clear();
  }

  synchronized int size() {
    return serials.size();
  }

  synchronized BitSet storedSerials() {
    return (BitSet) stored.clone();
  }

  /** The serials of the messages after one ID, up to and including another. */
  synchronized Map<MessageId, Integer> between(MessageId after, MessageId last) {
    return new TreeMap<>(serials.subMap(after, false, last, true));
  }

  /**
   * Reads back what is new since the last check and what was new at one earlier check, and counts
   * the rest. Nothing may be publishing.
   */
  void check(Consumer reader, Admin admin, Random random) {
    int latest = checkStarts.size() - 1;
    checkStarts.add(readBack(reader, checkStarts.get(latest), null));
    if (latest > 0) {
      int earlier = random.nextInt(latest);
      readBack(reader, checkStarts.get(earlier), checkStarts.get(earlier + 1));
    }
    assertThat(admin.describeTopic(name).join().messages())
        .as("The length of %s", name)
        .isEqualTo(size());
  }

  void checkAll(Consumer reader) {
    readBack(reader, MessageId.START, null);
  }

  /** Reads from {@code start} to {@code end}, or to the last. Returns the last ID read. */
  private MessageId readBack(Consumer reader, MessageId start, MessageId end) {
    Set<MessageId> found = new HashSet<>();
    MessageId last = start;
    for (MessageId next = start; next != null && (end == null || next.compareTo(end) <= 0); ) {
      Page<Message> page = reader.read(name, next, PAGE_MESSAGES).join();
      for (Message message : page.items()) {
        saw(message.id(), message.value());
        require(
            found.add(message.id()) && message.id().compareTo(last) >= 0,
            message.id(),
            "is out of order");
        last = message.id();
      }
      next = page.next().orElse(null);
    }
    synchronized (this) {
      Map<MessageId, Integer> expected =
          end == null ? serials.tailMap(start) : serials.subMap(start, true, end, true);
      expected.keySet().forEach(id -> require(found.contains(id), id, "was confirmed and is lost"));
    }
    return last;
  }

  private void require(boolean condition, MessageId id, String fault) {
    if (!condition) {
      throw new AssertionError("Message %s of %s %s.".formatted(id, name, fault));
    }
  }
}
