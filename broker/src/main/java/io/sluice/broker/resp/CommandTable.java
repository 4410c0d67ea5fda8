package io.sluice.broker.resp;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every command. Running one, COMMAND and HELP all read this. */
final class CommandTable {
  /** A power of two, several times the number of commands. */
  private static final int SLOTS = 512;

  private static final int LONGEST_NAME = 32;

  private final NavigableMap<String, Command> byName = new TreeMap<>();

  /** A hash table that can be asked with bytes in any case, and so without making a string. */
  private final @Nullable Command[] slots = new Command[SLOTS];

  /** Adds commands to one family. */
  final class Section {
    private final String group;

    private Section(String group) {
      this.group = group;
    }

    /** A subcommand's name has the form {@code xgroup|create}. */
    Command add(String name, int arity, Command.Action action) {
      Command command = new Command(name, group, arity, action);
      byName.put(name, command);
      if (command.isSubcommand()) {
        parentOf(name).subcommands.add(command);
      } else {
        int slot = command.word.hashCode();
        while (slots[slot & (SLOTS - 1)] != null) {
          slot++;
        }
        slots[slot & (SLOTS - 1)] = command;
      }
      return command;
    }

    /** Adds a command that is nothing without a subcommand. */
    void addParent(String name, String summary) {
      add(name, -2, (args, client) -> help(name, client.out())).needs(Need.LOGIN).does(summary);
      addHelp(name);
    }

    void addHelp(String parent) {
      add(parent + "|help", 2, (args, client) -> help(parent, client.out()))
          .flags("loading stale")
          .needs(Need.LOGIN)
          .does("Lists the subcommands.");
    }
  }

  Section section(String group) {
    return new Section(group);
  }

  /** Returns the commands with their subcommands, by name. */
  Collection<Command> all() {
    return byName.values();
  }

  List<Command> topLevel() {
    return all().stream().filter(command -> !command.isSubcommand()).toList();
  }

  @Nullable Command named(String name) {
    return byName.get(name.toLowerCase(Locale.ROOT));
  }

  /** Returns the command or subcommand that the arguments name, or null if there is none. */
  @Nullable Command find(Arguments args) {
    Command command = findTopLevel(args);
    boolean whole = command == null || command.subcommands.isEmpty() || args.count() == 1;
    return command == null || whole ? command : command.subcommand(args, 1);
  }

  /** Says what is unknown about arguments for which {@link #find} has nothing. */
  RespError unknown(Arguments args) {
    if (findTopLevel(args) != null) {
      return new RespError(
          "ERR unknown subcommand '%s'. Try %s HELP."
              .formatted(args.quote(1, Arguments.BRIEF_QUOTE_BYTES), args.keyword(0)));
    }
    StringBuilder quoted = new StringBuilder();
    for (int i = 1; i < args.count() && quoted.length() < Arguments.BRIEF_QUOTE_BYTES; i++) {
      String argument = args.quote(i, Arguments.BRIEF_QUOTE_BYTES - quoted.length());
      quoted.append('\'').append(argument).append("' ");
    }
    String rest = quoted.isEmpty() ? "" : ", with args beginning with: " + quoted;
    return new RespError(
        "ERR unknown command '" + args.quote(0, Arguments.BRIEF_QUOTE_BYTES) + "'" + rest);
  }

  private @Nullable Command findTopLevel(Arguments args) {
    int hash = 0;
    for (int i = 0; i < Math.min(args.length(0), LONGEST_NAME); i++) {
      hash = 31 * hash + Arguments.upperCase(args.bytes()[args.offset(0) + i]);
    }
    for (Command command; (command = slots[hash & (SLOTS - 1)]) != null; hash++) {
      if (args.is(0, command.word)) {
        return command;
      }
    }
    return null;
  }

  private Command parentOf(String name) {
    return Objects.requireNonNull(byName.get(name.substring(0, name.indexOf('|'))));
  }

  private void help(String name, RespWriter out) {
    Command parent = Objects.requireNonNull(byName.get(name));
    out.array(1 + 2L * parent.subcommands.size());
    out.status(parent.word + " has these subcommands:");
    for (Command subcommand : parent.subcommands) {
      out.status((subcommand.word + " " + subcommand.syntax()).strip());
      out.status("    " + subcommand.summary());
    }
  }
}
