package io.sluice.broker.stream;

/** Receives the entries of a read, usually to encode them into a reply. */
@FunctionalInterface
public interface EntryVisitor {
  /**
   * Takes one entry, or declines it. Declining ends the read and leaves that entry undelivered,
   * which is how a reply stays within a size.
   *
   * @param deliveryCount how often the group has delivered it, this time included; 0 if no group is
   *     involved
   */
  boolean visit(Entry entry, long deliveryCount);

  /** The same, for an entry whose earlier attempts may have failed. */
  default boolean visit(Entry entry, long deliveryCount, int failures) {
    return visit(entry, deliveryCount);
  }
}
