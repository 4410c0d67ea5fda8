package io.sluice.broker.storage;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.StreamKey;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a check found.
 *
 * @param losses each damage, with the entries that it costs
 * @param cautions what else may be missing or stale in a salvage, a sentence each
 * @param tornWrite where the journal ends in a frame that is not known to have been synced
 * @param topics how many can be read
 * @param messages how many can be read
 */
public record CheckReport(
    Map<Damage, List<Loss>> losses,
    List<String> cautions,
    Optional<String> tornWrite,
    long topics,
    long messages) {

  /**
   * Entries of one topic, from one ID to another, inclusive.
   *
   * @param count how many are gone. Without it, any of them may be, or none
   */
  public record Loss(StreamKey topic, EntryId from, EntryId to, OptionalLong count) {
    @Override
    public String toString() {
      boolean hasStart = from.isAfter(EntryId.MIN);
      String end =
          to.seq() != EntryId.MAX_HALF
              ? (hasStart ? " to " : " up to ") + to
              : to.equals(EntryId.MAX) ? "" : (hasStart ? " and" : "") + " before " + to.next();
      String range = (hasStart ? " from " + from : "") + end;
      return count.isPresent()
          ? "%s lacks %s%s".formatted(describe(topic), counted(count.getAsLong(), "message"), range)
          : "%s may lack messages%s".formatted(describe(topic), range);
    }
  }

  public boolean isClean() {
    return losses.isEmpty();
  }

  /** Says how much can be read. */
  public String contents() {
    return counted(messages, "message") + " in " + counted(topics, "topic");
  }

  public static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  static String describe(StreamKey topic) {
    return "topic "
        + quoted(topic.name())
        + (topic.database() == 0 ? "" : " in database " + topic.database());
  }

  static String describe(Group group) {
    return "group " + quoted(group.name()) + " of " + describe(StreamKey.of(group.stream()));
  }

  /** A name may hold anything, such as what a terminal takes for a command. */
  private static String quoted(Name name) {
    StringBuilder text = new StringBuilder("\"");
    for (byte b : name.toByteArray()) {
      if (b >= ' ' && b <= '~' && b != '\\' && b != '"') {
        text.append((char) b);
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(b));
      }
    }
    return text.append('"').toString();
  }
}
