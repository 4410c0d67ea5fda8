package io.sluice.broker.importing;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.sluice.v1.DescribeCopyResponse;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Finds whether a copy that has caught up still equals its original. It has every entry that the
 * source had, so equal counters and lengths mean equal entries.
 */
final class Comparison {
  private final Set<String> differences = new LinkedHashSet<>();
  private final Meter meter;

  private Comparison(Meter meter) {
    this.meter = meter;
  }

  /** Returns the names of the parts that differ. */
  static Set<String> differences(
      Original original, Original.Summary summary, Copy copy, Meter meter) {
    Comparison comparison = new Comparison(meter);
    DescribeCopyResponse copied = copy.describe();

    if (summary.length() != copied.getLength()
        || !summary.counters().getLastId().equals(copied.getCounters().getLastId())) {
      comparison.differences.add("entries");
    } else if (!summary.hasCounters(copied.getCounters())) {
      comparison.differences.add("counters or expiry");
    }
    meter.begin(
        "Verifying groups", summary.groups().size() + summary.consumers() + summary.unacked());
    comparison.compare("groups", Kind.GROUPS, Cursor.over(summary.groups()), copy.groups());
    // The verdict needs no more than one difference, and pending lists can be long.
    for (int i = 0; i < summary.groups().size() && comparison.differences.isEmpty(); i++) {
      ByteString group = summary.groups().get(i).getName();
      comparison.compare(
          "consumers", Kind.CONSUMERS, original.consumers(group), copy.consumers(group));
      comparison.compare(
          "pending entries", Kind.PENDING, original.pending(group), copy.pending(group));
    }
    if (comparison.differences.isEmpty() && !original.summary().isLike(summary)) {
      comparison.differences.add("entries or groups");
    }
    return comparison.differences;
  }

  private <T extends MessageLite> void compare(
      String part, Kind<T> kind, Cursor<T> originals, Cursor<T> copies) {
    Cursor.pair(
        originals,
        copies,
        kind.order(),
        (item, copied) -> {
          meter.step();
          if (!kind.agree(item, copied)) {
            differences.add(part);
          }
        });
  }
}
