package io.sluice.broker.parity;

import java.util.ArrayList;
import java.util.List;

/**
 * Redis's {@code lag} is an estimate that can be nil or wrong, and Sluice's is a count. So an
 * XRANGE follows each command that reports lag, and what it shows takes the estimate's place.
 */
final class TrueLag {
  private TrueLag() {}

  static boolean isReportedBy(Command command) {
    return command.name().equals("XINFO GROUPS")
        || (command.name().equals("XINFO STREAM") && command.has("FULL"));
  }

  static Command witnessFor(Command command) {
    return Command.supporting(command.connection(), "XRANGE", command.word(2), "-", "+");
  }

  static List<Exchange> putInto(List<Exchange> unpacked) {
    List<Exchange> corrected = new ArrayList<>(unpacked);
    for (int i = 0; i + 1 < unpacked.size(); i++) {
      Exchange exchange = unpacked.get(i);
      if (isReportedBy(exchange.command())) {
        Reply entries = unpacked.get(i + 1).reply();
        corrected.set(
            i,
            exchange.withReply(
                exchange.command().name().equals("XINFO GROUPS")
                    ? counted(exchange.reply(), entries)
                    : exchange.reply().withField("groups", groups -> counted(groups, entries))));
      }
    }
    return corrected;
  }

  private static Reply counted(Reply groups, Reply entries) {
    return groups.withEach(
        group ->
            group.withField(
                "lag", estimate -> countAfter(group.field("last-delivered-id").text(), entries)));
  }

  private static Reply countAfter(String id, Reply entries) {
    return Reply.integer(
        entries.items().stream()
            .filter(entry -> Ids.ORDER.compare(entry.at(0).text(), id) > 0)
            .count());
  }
}
