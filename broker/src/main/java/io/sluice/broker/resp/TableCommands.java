package io.sluice.broker.resp;

import io.sluice.broker.bytes.Glob;
import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** COMMAND, which tells clients what the table holds. */
final class TableCommands {
  private static final String FLAGS = "loading stale";

  private final CommandTable commands;

  TableCommands(CommandTable commands) {
    this.commands = commands;
  }

  void addTo(CommandTable.Section table) {
    table
        .add("command", -1, this::info)
        .flags(FLAGS)
        .needs(Need.LOGIN)
        .does("Describes every command.");
    table.addHelp("command");
    table
        .add("command|count", 2, (args, client) -> client.out().integer(commands.topLevel().size()))
        .flags(FLAGS)
        .needs(Need.LOGIN)
        .does("Counts the commands.");
    table
        .add("command|list", -2, this::list)
        .flags(FLAGS)
        .takes("[FILTERBY <MODULE name|ACLCAT category|PATTERN pattern>]")
        .needs(Need.LOGIN)
        .does("Names the commands.");
    table
        .add("command|info", -2, this::info)
        .flags(FLAGS)
        .takes("[name...]")
        .needs(Need.LOGIN)
        .does("Gives the flags and key positions of commands.");
    table
        .add("command|docs", -2, this::docs)
        .flags(FLAGS)
        .takes("[name...]")
        .needs(Need.LOGIN)
        .does("Gives the summaries and arguments of commands.");
    table
        .add("command|getkeys", -3, this::getKeys)
        .flags(FLAGS)
        .takes("command [argument...]")
        .needs(Need.LOGIN)
        .does("Finds the keys in a command.");
  }

  private void list(Arguments args, Client client) {
    Predicate<Command> filter = command -> true;
    if (args.count() == 5 && args.is(2, "FILTERBY")) {
      String value = args.text(4).toLowerCase(Locale.ROOT);
      Glob pattern = new Glob(value);
      filter =
          switch (args.keyword(3)) {
            case "MODULE" -> command -> false;
            case "ACLCAT" -> command -> command.categories().contains("@" + value);
            case "PATTERN" -> command -> pattern.matches(Name.of(command.name));
            default -> throw RespError.syntax();
          };
    } else if (args.count() > 2) {
      throw RespError.syntax();
    }
    List<Command> chosen = commands.all().stream().filter(filter).toList();
    client.out().array(chosen.size());
    chosen.forEach(command -> client.out().bulk(command.name));
  }

  private void info(Arguments args, Client client) {
    RespWriter out = client.out();
    List<@Nullable Command> chosen = chosen(args);
    out.array(chosen.size());
    for (Command command : chosen) {
      out.requireRoom();
      if (command == null) {
        out.nilBulk();
      } else {
        writeInfo(command, out);
      }
    }
  }

  private void docs(Arguments args, Client client) {
    writeDocs(chosen(args).stream().filter(Objects::nonNull).toList(), client.out());
  }

  private List<@Nullable Command> chosen(Arguments args) {
    List<@Nullable Command> chosen = new ArrayList<>();
    for (int i = 2; i < args.count(); i++) {
      chosen.add(commands.named(args.quote(i)));
    }
    return chosen.isEmpty() ? new ArrayList<>(commands.topLevel()) : chosen;
  }

  private void getKeys(Arguments args, Client client) {
    Arguments asked = args.copyFrom(2);
    Command command = commands.find(asked);
    if (command == null) {
      throw new RespError("ERR Invalid command specified");
    }
    if (command.keys().isEmpty()) {
      throw new RespError("ERR The command has no key arguments");
    }
    if (!command.accepts(asked.count())) {
      throw new RespError("ERR Invalid number of arguments specified for command");
    }
    int[] keys = command.keys().stream().flatMapToInt(spec -> spec.indexes(asked)).toArray();
    if (keys.length == 0) {
      throw new RespError("ERR Invalid arguments specified for command");
    }
    client.out().array(keys.length);
    for (int key : keys) {
      client.out().bulk(asked.bytes(), asked.offset(key), asked.length(key));
    }
  }

  private static void writeInfo(Command command, RespWriter out) {
    List<KeySpec> keys = command.keys();
    KeySpec last = keys.isEmpty() ? null : keys.get(keys.size() - 1);
    boolean fixed = last != null && last.kind() != KeySpec.Kind.AFTER_STREAMS;
    out.array(10);
    out.bulk(command.name);
    out.integer(command.arity);
    writeWords(command.flags(), out);
    out.integer(fixed ? keys.get(0).start() : 0);
    out.integer(last == null || !fixed ? 0 : last.kind() == KeySpec.Kind.ONE ? last.start() : -1);
    out.integer(fixed);
    writeWords(command.categories(), out);
    out.set(0);
    out.set(keys.size());
    keys.forEach(spec -> writeKeySpec(spec, out));
    if (command.subcommands.isEmpty()) {
      out.set(0);
    } else {
      out.array(command.subcommands.size());
      command.subcommands.forEach(subcommand -> writeInfo(subcommand, out));
    }
  }

  private static void writeKeySpec(KeySpec spec, RespWriter out) {
    boolean streams = spec.kind() == KeySpec.Kind.AFTER_STREAMS;
    out.map(3);
    writeWords(spec.uses(), out.field("flags"));
    out.field("begin_search").map(2);
    out.field("type").bulk(streams ? "keyword" : "index");
    out.field("spec").map(streams ? 2 : 1);
    if (streams) {
      out.field("keyword").bulk("STREAMS");
    }
    out.field(streams ? "startfrom" : "index").integer(spec.start());
    out.field("find_keys").map(2);
    out.field("type").bulk("range");
    out.field("spec").map(3);
    out.field("lastkey").integer(spec.kind() == KeySpec.Kind.ONE ? 0 : -1);
    out.field("keystep").integer(1);
    out.field("limit").integer(streams ? 2 : 0);
  }

  private static void writeDocs(List<Command> commands, RespWriter out) {
    out.map(commands.size());
    for (Command command : commands) {
      out.requireRoom();
      List<Syntax.Part> parts = Syntax.parse(command.syntax());
      out.field(command.name).map(2L + countOf(!parts.isEmpty(), !command.subcommands.isEmpty()));
      out.field("summary").bulk(command.summary());
      out.field("group").bulk(command.group);
      writeParts(parts, out);
      if (!command.subcommands.isEmpty()) {
        writeDocs(command.subcommands, out.field("subcommands"));
      }
    }
  }

  private static void writeParts(List<Syntax.Part> parts, RespWriter out) {
    if (!parts.isEmpty()) {
      out.field("arguments").array(parts.size());
    }
    for (Syntax.Part part : parts) {
      boolean flagged = part.optional() || part.multiple();
      out.map(2L + countOf(!part.token().isEmpty(), flagged, !part.parts().isEmpty()));
      out.field("name").bulk(part.name());
      out.field("type").bulk(part.type());
      if (!part.token().isEmpty()) {
        out.field("token").bulk(part.token());
      }
      if (flagged) {
        List<String> both = List.of("optional", "multiple");
        writeWords(
            both.subList(part.optional() ? 0 : 1, part.multiple() ? 2 : 1), out.field("flags"));
      }
      writeParts(part.parts(), out);
    }
  }

  private static void writeWords(List<String> words, RespWriter out) {
    out.set(words.size());
    words.forEach(out::status);
  }

  private static int countOf(boolean... conditions) {
    int count = 0;
    for (boolean condition : conditions) {
      count += condition ? 1 : 0;
    }
    return count;
  }
}
