package io.sluice.broker.parity;

/**
 * The quirks of Redis that Sluice does not copy, and the commands in which each could show.
 *
 * <ol>
 *   <li>A trim by MAXLEN with ACKED may stop at the end of a node.
 *   <li>A history read after the highest ID delivers new entries, like {@code >}.
 *   <li>A node that a deletion and a trim emptied between them is kept and filled further, which
 *       moves the ends of the nodes that {@code ~} trims drop.
 *   <li>So do deleted entries above a last ID that XSETID moved back.
 *   <li>A wrong password gets no reply at all if other replies are waiting, as they are in EXEC.
 *   <li>An XADD that is refused because the IDs have run out still counts its IDMP producer.
 * </ol>
 */
final class RedisOddities {
  private final Conversation redis;
  private boolean nodesEndMidStream;
  private boolean emptyNodeKept;
  private boolean lastIdMovedBack;
  private boolean idsRunningOut;

  RedisOddities(Conversation redis) {
    this.redis = redis;
  }

  boolean couldShowIn(Command command) {
    return switch (command.name()) {
      case "XADD", "XTRIM" ->
          (nodesEndMidStream && command.has("MAXLEN") && command.has("ACKED"))
              || ((emptyNodeKept || lastIdMovedBack) && command.has("~"))
              || (idsRunningOut && (command.has("IDMP") || command.has("IDMPAUTO")));
      case "XREADGROUP" -> command.words().stream().anyMatch(word -> word.endsWith(Ids.MAX));
      // The kept node would be filed under a higher ID than the entries added to it.
      case "XSETID" -> emptyNodeKept;
      case "AUTH", "HELLO" -> command.has("AUTH") && redis.inTransaction(command.connection());
      default -> false;
    };
  }

  /** Notes what sending the command leaves behind. In a transaction it assumes the worst. */
  void watch(Command command, Runnable sending) {
    if (command.name().equals("CONFIG SET") && !command.drawn()) {
      // No stream in an episode fills a node of the default size.
      int nodeEntries = Integer.parseInt(command.word(3));
      nodesEndMidStream = nodeEntries > 1 && nodeEntries < 100;
    }
    boolean setsId = command.name().equals("XSETID");
    idsRunningOut |=
        (setsId || command.name().equals("XADD"))
            && command.words().stream()
                .anyMatch(word -> word.contains(Long.toUnsignedString(-1) + "-"));
    boolean trims = command.has("MINID") || command.has("MAXLEN");
    if (!(setsId || trims) || redis.inTransaction(command.connection())) {
      sending.run();
      lastIdMovedBack |= setsId;
      emptyNodeKept |= trims;
      return;
    }
    Reply before = info(command);
    sending.run();
    Reply after = info(command);
    lastIdMovedBack |=
        setsId && !before.isError() && Ids.ORDER.compare(lastId(after), lastId(before)) < 0;
    emptyNodeKept |= trims && !after.isError() && mayEndInEmptyNode(command, before, after);
  }

  private static String lastId(Reply info) {
    return info.field("last-generated-id").text();
  }

  /** Only ACKED can take the last entry and leave others, and then there is no telling. */
  private static boolean mayEndInEmptyNode(Command trim, Reply before, Reply after) {
    return after.field("length").number() == 0
        ? after.field("radix-tree-keys").number() > 0
        : trim.name().equals("XTRIM")
            && !after.field("last-entry").equals(before.field("last-entry"));
  }

  private Reply info(Command command) {
    return redis.probe(command.connection(), "XINFO", "STREAM", command.word(1));
  }
}
