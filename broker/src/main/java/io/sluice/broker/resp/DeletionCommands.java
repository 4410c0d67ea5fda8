package io.sluice.broker.resp;

import io.sluice.broker.stream.Deletions;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.References;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** XTRIM, XDEL, XDELEX and XACKDEL. */
final class DeletionCommands {
  private static final String ID_LIST = "[KEEPREF|DELREF|ACKED] IDS numids id...";

  /** The options of XDELEX and XACKDEL. The IDs are read only once the key is known to exist. */
  private record IdList(References references, int first, int count) {
    static IdList parse(Arguments args, int start) {
      References references = null;
      int first = 0;
      long count = 0;
      for (int i = start; i < args.count(); i++) {
        if (references == null && TrimOptions.referencesAt(args, i) != null) {
          references = TrimOptions.referencesAt(args, i);
        } else if (args.isOption(i, "IDS", 1)) {
          count = args.positive(++i, "ERR Number of IDs must be a positive integer");
          first = i + 1;
          if (count > args.count() - first) {
            throw new RespError("ERR The `numids` parameter must match the number of arguments");
          }
          i += (int) count;
        } else {
          throw RespError.syntax();
        }
      }
      if (count == 0) {
        throw new RespError("ERR IDS option is required");
      }
      return new IdList(references == null ? References.KEEP : references, first, (int) count);
    }

    /** Answers with what became of each ID. With no action, all are missing. */
    void apply(Arguments args, RespWriter out, @Nullable Function<EntryId, Deletions.Fate> action) {
      out.array(count);
      if (action == null) {
        IntStream.range(0, count).forEach(i -> out.integer(codeOf(Deletions.Fate.MISSING)));
      } else {
        Ids.list(args, first, first + count).forEach(id -> out.integer(codeOf(action.apply(id))));
      }
    }
  }

  private DeletionCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("xtrim", -4, DeletionCommands::xtrim)
        .flags("write")
        .takes(
            "key <MAXLEN|MINID> [=|~] threshold [LIMIT count] [KEEPREF|DELREF|ACKED]", "RW delete")
        .does("Drops the oldest entries.");
    table
        .add("xdel", -3, DeletionCommands::xdel)
        .flags("write fast")
        .takes("key id...", "RW delete")
        .does("Deletes entries.");
    table
        .add("xdelex", -5, DeletionCommands::xdelex)
        .flags("write fast")
        .takes("key " + ID_LIST, "RW delete")
        .does("Deletes entries, with regard to the groups that need them.");
    table
        .add("xackdel", -6, DeletionCommands::xackdel)
        .flags("write fast")
        .takes("key group " + ID_LIST, "RW update delete")
        .does("Acks entries and deletes them.");
  }

  private static void xtrim(Arguments args, Client client) {
    Trim trim = TrimOptions.parse(args, 2, client.keyspace().nodeLimits());
    Stream stream = client.keyspace().get(args.name(1));
    client.out().integer(stream == null ? 0 : trim.apply(stream));
  }

  private static void xdel(Arguments args, Client client) {
    Stream stream = client.keyspace().get(args.name(1));
    long deleted = 0;
    if (stream != null) {
      for (EntryId id : Ids.list(args, 2, args.count())) {
        deleted += Deletions.delete(stream, id, References.KEEP) == Deletions.Fate.DELETED ? 1 : 0;
      }
    }
    client.out().integer(deleted);
  }

  private static void xdelex(Arguments args, Client client) {
    IdList ids = IdList.parse(args, 2);
    Stream stream = client.keyspace().get(args.name(1));
    ids.apply(
        args,
        client.out(),
        stream == null ? null : id -> Deletions.delete(stream, id, ids.references));
  }

  private static void xackdel(Arguments args, Client client) {
    IdList ids = IdList.parse(args, 3);
    Group group = client.keyspace().group(args.name(1), args.name(2));
    ids.apply(
        args,
        client.out(),
        group == null ? null : id -> Deletions.ackAndDelete(group, id, ids.references).fate());
  }

  private static int codeOf(Deletions.Fate fate) {
    return switch (fate) {
      case MISSING -> -1;
      case DELETED -> 1;
      case STILL_REFERENCED -> 2;
    };
  }
}
