package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The IDs under which producers added a stream's latest entries, so that a retry of XADD IDMP is
 * answered and not stored again. They outlive the entries that they name.
 */
public final class IdempotentIds {
  private static final int OVERHEAD_BYTES = 320;
  private static final int PRODUCER_BYTES = 112;
  private static final int TOKEN_BYTES = 232;

  /** How long each ID is remembered, and how many are for each producer. */
  public record Window(int seconds, int maxPerProducer) {
    public static final Window DEFAULT = new Window(100, 100);
    public static final int MAX_SECONDS = 86_400;
    public static final int MAX_PER_PRODUCER = 10_000;

    public static Window readFrom(ByteReader in) {
      return new Window(in.readInt(MAX_SECONDS), in.readInt(MAX_PER_PRODUCER));
    }

    public void writeTo(ByteWriter out) {
      out.writeVarint(seconds);
      out.writeVarint(maxPerProducer);
    }
  }

  /** What a producer calls one entry. With no producer, it is a dedup ID from the gRPC port. */
  public record Token(Name producer, Name id) implements Comparable<Token> {
    public static Token ofDedupId(Name id) {
      return new Token(Name.EMPTY, id);
    }

    boolean isDedupId() {
      return producer.length() == 0;
    }

    public long memoryBytes() {
      return (long) TOKEN_BYTES + producer.length() + id.length();
    }

    /** Lets the hash map stay quick even if clients choose names that collide. */
    @Override
    public int compareTo(Token other) {
      int order = id.compareTo(other.id);
      return order != 0 ? order : producer.compareTo(other.producer);
    }
  }

  /**
   * A token, with the entry that it was used for.
   *
   * @param place for a dedup ID, says which of its topic's streams has the entry
   */
  public record Use(Token token, EntryId entry, long atMs, int place) {
    public Use(Token token, EntryId entry, long atMs) {
      this(token, entry, atMs, 0);
    }

    public static Use readFrom(ByteReader in) {
      Token token = new Token(Name.readFrom(in), Name.readFrom(in));
      return new Use(
          token,
          EntryId.readFrom(in),
          in.readVarint(),
          token.isDedupId() ? in.readInt(Integer.MAX_VALUE) : 0);
    }

    public void writeTo(ByteWriter out) {
      token.producer.writeTo(out);
      token.id.writeTo(out);
      entry.writeTo(out);
      out.writeVarint(atMs);
      if (token.isDedupId()) {
        out.writeVarint(place);
      }
    }
  }

  /** The figures that XINFO shows. The last two count over the stream's whole life. */
  public record Report(Window window, int producers, int tokens, long added, long duplicates) {
    static final Report UNUSED = new Report(Window.DEFAULT, 0, 0, 0, 0);
  }

  private final Stream stream;
  private final MemoryMeter memory;
  private Map<Token, Use> oldestFirst = new LinkedHashMap<>();
  private Map<Name, ArrayDeque<Token>> byProducer = new HashMap<>();
  private Window window = Window.DEFAULT;
  private long added;
  private long duplicates;

  IdempotentIds(Stream stream, MemoryMeter memory) {
    this.stream = stream;
    this.memory = memory;
    memory.add(OVERHEAD_BYTES);
  }

  /** Returns the entry that the token was used for, unless that was too long ago. */
  public @Nullable EntryId find(Token token, long nowMs) {
    Use use = findUse(token, nowMs);
    return use == null ? null : use.entry;
  }

  public @Nullable Use findUse(Token token, long nowMs) {
    forgetOld(nowMs);
    return oldestFirst.get(token);
  }

  public void remember(Use use) {
    stream.effects().tokenUsed(stream, use);
    put(use);
    added++;
  }

  public void countDuplicate() {
    stream.effects().duplicateCounted(stream);
    duplicates++;
  }

  /** As in Redis, this forgets every token. */
  public void setWindow(Window newWindow) {
    stream.effects().windowSet(stream, newWindow);
    window = newWindow;
    while (!oldestFirst.isEmpty()) {
      forget(oldest().token);
    }
  }

  /** Changes how long tokens are remembered, and keeps those that there are. */
  public void setSeconds(int seconds) {
    List<Use> kept = List.copyOf(uses());
    setWindow(new Window(seconds, window.maxPerProducer));
    kept.forEach(this::remember);
  }

  /** Forgets what has left the window, and tells whether anything remains. */
  public boolean forgetOld(long nowMs) {
    if (hasOld(nowMs)) {
      stream.effects().tokensForgotten(stream, nowMs);
    }
    while (hasOld(nowMs)) {
      forget(oldest().token);
    }
    return !oldestFirst.isEmpty();
  }

  Report report() {
    return new Report(window, byProducer.size(), oldestFirst.size(), added, duplicates);
  }

  Collection<Use> uses() {
    return oldestFirst.values();
  }

  void restore(Window newWindow, long newAdded, long newDuplicates) {
    window = newWindow;
    added = newAdded;
    duplicates = newDuplicates;
  }

  void put(Use use) {
    Token token = use.token;
    if (oldestFirst.containsKey(token)) {
      forget(token);
    }
    ArrayDeque<Token> ofProducer = byProducer.get(token.producer);
    if (ofProducer == null) {
      ofProducer = new ArrayDeque<>(1);
      byProducer.put(token.producer, ofProducer);
      memory.add(PRODUCER_BYTES);
    }
    ofProducer.addLast(token);
    oldestFirst.put(token, use);
    memory.add(token.memoryBytes());
    // Dedup IDs go only by age, since one that went early would let a duplicate through.
    if (ofProducer.size() > window.maxPerProducer && !token.isDedupId()) {
      forget(ofProducer.getFirst());
    }
  }

  private void forget(Token token) {
    oldestFirst.remove(token);
    memory.add(-token.memoryBytes());
    ArrayDeque<Token> ofProducer = Objects.requireNonNull(byProducer.get(token.producer));
    ofProducer.remove(token);
    if (ofProducer.isEmpty()) {
      byProducer.remove(token.producer);
      memory.add(-PRODUCER_BYTES);
    }
    if (oldestFirst.isEmpty()) {
      // A map never gives back the table that it grew.
      oldestFirst = new LinkedHashMap<>();
      byProducer = new HashMap<>();
    }
  }

  private Use oldest() {
    return oldestFirst.values().iterator().next();
  }

  private boolean hasOld(long nowMs) {
    return !oldestFirst.isEmpty() && oldest().atMs <= nowMs - window.seconds * 1000L;
  }
}
