package io.sluice.broker.importing;

import io.sluice.v1.EntrySpan;
import io.sluice.v1.MessageId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the entries that a copy is to lose, neighbours into one span. */
final class Removals {
  /** Each span may make the broker open two blocks. */
  private static final int MAX_SPANS = 100;

  private final Copy copy;
  private final List<EntrySpan> spans = new ArrayList<>();
  private EntrySpan.@Nullable Builder open;

  Removals(Copy copy) {
    this.copy = copy;
  }

  /** The copy's next entry goes. */
  void remove(MessageId id) {
    if (open == null) {
      open = EntrySpan.newBuilder().setFirst(id);
    }
    open.setLast(id);
  }

  /** The copy's next entry stays. */
  void keep() {
    closeSpan();
    if (spans.size() == MAX_SPANS) {
      flush();
    }
  }

  void flush() {
    closeSpan();
    if (!spans.isEmpty()) {
      copy.removeEntries(spans);
      spans.clear();
    }
  }

  private void closeSpan() {
    if (open != null) {
      spans.add(open.build());
      open = null;
    }
  }
}
