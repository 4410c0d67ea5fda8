package io.sluice.broker.importing;

import java.util.Comparator;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Gives items in rising order, and then null. */
@FunctionalInterface
interface Cursor<T> {
  /** Takes the two sides' items of one ID or name. One side may have none. */
  @FunctionalInterface
  interface Pairs<T> {
    void accept(@Nullable T original, @Nullable T copied);
  }

  @Nullable T next();

  static <T> Cursor<T> empty() {
    return () -> null;
  }

  static <T> Cursor<T> over(Iterable<T> items) {
    Iterator<T> rest = items.iterator();
    return () -> rest.hasNext() ? rest.next() : null;
  }

  /** Walks both sides in step, holding one item of each. */
  static <T> void pair(Cursor<T> source, Cursor<T> copy, Comparator<T> order, Pairs<T> pairs) {
    T original = source.next();
    T copied = copy.next();
    while (original != null || copied != null) {
      int sign = original == null ? 1 : copied == null ? -1 : order.compare(original, copied);
      pairs.accept(sign <= 0 ? original : null, sign >= 0 ? copied : null);
      original = sign <= 0 ? source.next() : original;
      copied = sign >= 0 ? copy.next() : copied;
    }
  }
}
