package io.sluice.broker.resp;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One row of the {@link CommandTable}: how to run a command, and all that COMMAND says of it. */
final class Command {
  /** Checks everything first, and refuses by throwing. Otherwise it writes one reply, or blocks. */
  @FunctionalInterface
  interface Action {
    void run(Arguments args, Client client);
  }

  /** The lower-case name, such as {@code xadd} or {@code xgroup|create}. */
  final String name;

  /** The last part of the name, in upper case. */
  final String word;

  /** The family that it belongs to, such as {@code stream}. */
  final String group;

  /** The number of arguments with the name, or its negation for "at least". */
  final int arity;

  final Action action;
  final List<Command> subcommands = new ArrayList<>();

  private List<String> flags = List.of();
  private String syntax = "";
  private String summary = "";
  private List<KeySpec> keys = List.of();

  Command(String name, String group, int arity, Action action) {
    this.name = name;
    this.word = name.substring(name.indexOf('|') + 1).toUpperCase(Locale.ROOT);
    this.group = group;
    this.arity = arity;
    this.action = action;
  }

  /** Sets Redis's flags for it, separated by spaces. */
  Command flags(String words) {
    flags = List.of(words.split(" ", -1));
    return this;
  }

  /** Sets its arguments, in the form that {@link Syntax} reads, and how it uses each key there. */
  Command takes(String newSyntax, String... keyUses) {
    syntax = newSyntax;
    keys = KeySpec.in(newSyntax, isSubcommand() ? 2 : 1, keyUses);
    return this;
  }

  void does(String newSummary) {
    summary = newSummary;
  }

  List<String> flags() {
    return flags;
  }

  String syntax() {
    return syntax;
  }

  String summary() {
    return summary;
  }

  List<KeySpec> keys() {
    return keys;
  }

  boolean isSubcommand() {
    return name.indexOf('|') >= 0;
  }

  boolean accepts(int argumentCount) {
    return arity > 0 ? argumentCount == arity : argumentCount >= -arity;
  }

  @Nullable Command subcommand(Arguments args, int index) {
    for (Command subcommand : subcommands) {
      if (args.is(index, subcommand.word)) {
        return subcommand;
      }
    }
    return null;
  }
}
