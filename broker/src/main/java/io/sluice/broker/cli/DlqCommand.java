package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.GroupInfo;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.RedriveResult;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import io.sluice.protocol.Limits;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice dlq}. */
@Command(name = "dlq", description = "Lists a group's dead letters, and returns them to it.")
final class DlqCommand {
  private static final int MAX_ROWS = 10_000;
  private static final int KEY_CHARACTERS = 40;
  private static final int TEXT_CHARACTERS = 80;

  @Command(name = "list", description = "Shows where dead letters came from, and why they failed.")
  void list(
      @Mixin ServerOption server,
      @Mixin GroupArguments group,
      @Option(
              names = "--from",
              paramLabel = "ID",
              description = "The first ID. Default: the oldest.")
          @Nullable String from,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "100",
              description = "The most to show. Default: 100.")
          String limit,
      @Option(names = "--wide", description = "Shows whole errors, and more of each key and value.")
          boolean wide) {
    int left = Units.count("--limit", limit, 1, MAX_ROWS);
    Optional<MessageId> next = Optional.of(from == null ? MessageId.START : MessageId.parse(from));
    GroupInfo info = server.ask(admin -> admin.describeGroup(group.topic, group.name));
    Table table = new Table().row("ID", "ORIGIN", "KEY", "ATTEMPTS", "ERROR", "VALUE");
    if (info.deadLetters() == 0) {
      table.print();
      return;
    }
    try (Consumer consumer = server.client(Consumer::builder).connect()) {
      while (left > 0 && next.isPresent()) {
        Page<Message> page = consumer.read(info.deadLetterTopic(), next.get(), left).join();
        for (Message letter : page.items()) {
          if (isOf(group, letter)) {
            addRow(table, letter, wide);
            left--;
          }
        }
        next = page.next();
      }
    }
    table.print();
    next.ifPresent(id -> Main.note("There are more. Go on with --from " + id + "."));
  }

  @Command(
      name = "redrive",
      description = "Returns dead letters to the group that failed them, and to no other.")
  void redrive(
      @Mixin ServerOption server,
      @Mixin GroupArguments group,
      @Option(
              names = "--from",
              paramLabel = "ID",
              description = "The first ID, as 'dlq list' shows it. Default: the oldest.")
          @Nullable String from,
      @Option(names = "--to", paramLabel = "ID", description = "The last ID. Default: the newest.")
          @Nullable String to) {
    MessageId first = from == null ? null : MessageId.parse(from);
    MessageId last = to == null ? null : MessageId.parse(to);
    if (first != null && last != null && first.compareTo(last) > 0) {
      throw new IllegalArgumentException("--from must not be after --to.");
    }
    RedriveResult result = server.ask(admin -> admin.redrive(group.topic, group.name, first, last));
    new Table().row("redriven", result.redriven()).row("skipped", result.skipped()).print();
  }

  /** Group "b.c" of topic "a" has the same dead-letter topic as group "c" of topic "a.b". */
  private static boolean isOf(GroupArguments group, Message letter) {
    return text(letter, "sluice-origin-topic").equals(group.topic)
        && text(letter, "sluice-origin-group").equals(group.name);
  }

  private static void addRow(Table table, Message letter, boolean wide) {
    int textCharacters = wide ? Limits.MAX_ERROR_BYTES : TEXT_CHARACTERS;
    String partition = text(letter, "sluice-origin-partition");
    byte[] key = letter.key();
    table.row(
        letter.id(),
        cell(
            (partition.equals("0") ? "" : partition + ":") + text(letter, "sluice-origin-id"),
            textCharacters),
        key == null ? "-" : Printable.shortened(key, wide ? textCharacters : KEY_CHARACTERS),
        cell(text(letter, "sluice-attempts"), textCharacters),
        cell(text(letter, "sluice-error"), textCharacters),
        Printable.shortened(letter.value(), textCharacters));
  }

  private static String cell(String text, int maxCharacters) {
    return text.isEmpty() ? "-" : Printable.shortened(text.getBytes(UTF_8), maxCharacters);
  }

  private static String text(Message letter, String name) {
    Header header = letter.header(name);
    return header == null ? "" : header.valueAsString();
  }
}
