package io.sluice.broker.resp;

import io.sluice.broker.user.Right;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One row of the {@link CommandTable}: how to run a command, and all that COMMAND says of it. */
final class Command {
  /** Checks everything first, and refuses by throwing. Otherwise it writes one reply, or blocks. */
  @FunctionalInterface
  interface Action {
    void run(Arguments args, Client client);
  }

  /** What becomes of a command that follows MULTI. */
  enum InTransaction {
    /** It is queued, and skipped if an earlier one reaches a limit. */
    QUEUED,
    /** It is queued, and runs whatever became of the earlier ones. */
    ALWAYS_RUN,
    NEVER_QUEUED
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
  private List<String> extraCategories = List.of();
  private InTransaction inTransaction = InTransaction.QUEUED;
  private Consumer<Arguments> limitCheck = args -> args.checkNameSizes(1, args.count());
  private Need need = Need.everywhere(Right.ADMIN);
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

  /** Adds the ACL categories that its flags and family do not imply. */
  Command alsoIn(String... categories) {
    extraCategories = List.of(categories);
    return this;
  }

  /** Lets others run it than those with the admin right on every topic. */
  Command needs(Need newNeed) {
    need = newNeed;
    return this;
  }

  /** The same, for a right on each of its keys. */
  Command needs(Right right) {
    return needs(Need.onKeys(right));
  }

  Command inTransaction(InTransaction treatment) {
    inTransaction = treatment;
    return this;
  }

  /** Sets how to check its sizes before it is queued, if it takes more than names and numbers. */
  Command limitedBy(Consumer<Arguments> check) {
    limitCheck = check;
    return this;
  }

  void does(String newSummary) {
    summary = newSummary;
  }

  List<String> flags() {
    return flags;
  }

  /** Returns Redis's ACL categories for it, in Redis's order. */
  List<String> categories() {
    if (flags.isEmpty()) {
      return List.of("@slow"); // It is only the parent of subcommands.
    }
    Map<String, Boolean> implied = new LinkedHashMap<>();
    implied.put("@keyspace", group.equals("generic"));
    implied.put("@read", flags.contains("readonly"));
    implied.put("@write", flags.contains("write"));
    implied.put("@stream", group.equals("stream"));
    implied.put("@admin", flags.contains("admin"));
    implied.put(flags.contains("fast") ? "@fast" : "@slow", true);
    implied.put("@blocking", flags.contains("blocking"));
    implied.put("@dangerous", flags.contains("admin"));
    implied.put("@connection", group.equals("connection"));
    implied.put("@transaction", group.equals("transactions"));
    extraCategories.forEach(category -> implied.put(category, true));
    return implied.entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
  }

  InTransaction inTransaction() {
    return inTransaction;
  }

  void checkAccess(Arguments args, Client client) {
    need.check(this, args, client);
  }

  void checkLimits(Arguments args) {
    limitCheck.accept(args);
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
