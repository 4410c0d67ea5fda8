package io.sluice.broker.resp;

import io.sluice.broker.stream.Deletions;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.References;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import io.sluice.broker.user.Right;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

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

    void answerAllMissing(RespWriter out) {
      out.array(count);
      IntStream.range(0, count).forEach(i -> out.integer(codeOf(Deletions.Fate.MISSING)));
    }

    /** Answers with what became of each ID. */
    void apply(
        Arguments args, Client client, Stream stream, Function<EntryId, Deletions.Fate> action) {
      List<EntryId> ids = Ids.list(args, first, first + count);
      client.prefetch().loadToChange(stream, ids);
      client.out().array(count);
      Deletions.inIdOrder(ids, action).forEach(fate -> client.out().integer(codeOf(fate)));
    }
  }

  private DeletionCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("xtrim", -4, DeletionCommands::xtrim)
        .flags("write")
        .takes(
            "key <MAXLEN|MINID> [=|~] threshold [LIMIT count] [KEEPREF|DELREF|ACKED]", "RW delete")
        .needs(Right.ADMIN)
        .does("Drops the oldest entries.");
    table
        .add("xdel", -3, DeletionCommands::xdel)
        .flags("write fast")
        .takes("key id...", "RW delete")
        .needs(Right.ADMIN)
        .does("Deletes entries.");
    table
        .add("xdelex", -5, DeletionCommands::xdelex)
        .flags("write fast")
        .takes("key " + ID_LIST, "RW delete")
        .needs(Right.ADMIN)
        .does("Deletes entries, with regard to the groups that need them.");
    table
        .add("xackdel", -6, DeletionCommands::xackdel)
        .flags("write fast")
        .takes("key group " + ID_LIST, "RW update delete")
        .needs(Right.ADMIN)
        .does("Acks entries and deletes them.");
  }

  private static void xtrim(Arguments args, Client client) {
    Trim trim = TrimOptions.parse(args, 2, client.keyspace().nodeLimits());
    Stream stream = client.keyspace().get(args.name(1));
    if (stream != null) {
      client.prefetch().trim(stream, trim, 0).load();
    }
    client.out().integer(stream == null ? 0 : trim.apply(stream));
  }

  private static void xdel(Arguments args, Client client) {
    Stream stream = client.keyspace().get(args.name(1));
    long deleted = 0;
    if (stream != null) {
      List<EntryId> ids = Ids.list(args, 2, args.count());
      client.prefetch().loadToChange(stream, ids);
      deleted =
          Collections.frequency(
              Deletions.inIdOrder(ids, id -> Deletions.delete(stream, id, References.KEEP)),
              Deletions.Fate.DELETED);
    }
    client.out().integer(deleted);
  }

  private static void xdelex(Arguments args, Client client) {
    IdList ids = IdList.parse(args, 2);
    Stream stream = client.keyspace().get(args.name(1));
    if (stream == null) {
      ids.answerAllMissing(client.out());
    } else {
      ids.apply(args, client, stream, id -> Deletions.delete(stream, id, ids.references));
    }
  }

  private static void xackdel(Arguments args, Client client) {
    IdList ids = IdList.parse(args, 3);
    Group group = client.keyspace().group(args.name(1), args.name(2));
    if (group == null) {
      ids.answerAllMissing(client.out());
    } else {
      ids.apply(
          args,
          client,
          group.stream(),
          id -> Deletions.ackAndDelete(group, id, ids.references).fate());
    }
  }

  private static int codeOf(Deletions.Fate fate) {
    return switch (fate) {
      case MISSING -> -1;
      case DELETED -> 1;
      case STILL_REFERENCED -> 2;
    };
  }
}
