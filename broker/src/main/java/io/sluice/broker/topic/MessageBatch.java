package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryBatch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Messages on their way into a topic: their entries, and what few of them ask for besides. */
public final class MessageBatch {
  /**
   * What one message asks for.
   *
   * @param dedupId empty for none
   * @param deliverAtMs a time that has passed means at once
   */
  public record Extras(Name dedupId, long deliverAtMs) {
    static final Extras NONE = new Extras(Name.EMPTY, 0);
  }

  private final EntryBatch entries;

  /** It ends with the last message that has any. */
  private List<Extras> extras = List.of();

  public MessageBatch(EntryBatch entries) {
    this.entries = entries;
  }

  public EntryBatch entries() {
    return entries;
  }

  /** Applies to the entry that was added last. */
  public void setExtras(Extras forLast) {
    extras = extras.isEmpty() ? new ArrayList<>() : extras;
    extras.addAll(Collections.nCopies(entries.count() - 1 - extras.size(), Extras.NONE));
    extras.add(forLast);
  }

  boolean hasExtras() {
    return !extras.isEmpty();
  }

  Extras extras(int index) {
    return index < extras.size() ? extras.get(index) : Extras.NONE;
  }
}
