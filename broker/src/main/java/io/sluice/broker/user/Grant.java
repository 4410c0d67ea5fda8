package io.sluice.broker.user;

import io.sluice.broker.bytes.Name;
import java.util.Comparator;

/**
 * A right on some topics.
 *
 * @param pattern a name in which each {@code *} stands for any bytes or none
 */
public record Grant(Right right, Name pattern) implements Comparable<Grant> {
  public static final Grant EVERYTHING = new Grant(Right.ADMIN, Name.of("*"));

  private static final Comparator<Grant> ORDER =
      Comparator.comparing(Grant::right).thenComparing(Grant::pattern);

  @Override
  public int compareTo(Grant other) {
    return ORDER.compare(this, other);
  }
}
