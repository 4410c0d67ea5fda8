package io.sluice.broker.cli;

import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.RedriveResult;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice dlq}. */
@Command(name = "dlq", description = "Lists a group's dead letters, and returns them to it.")
final class DlqCommand {
  private static final int PAGE_MESSAGES = 10_000;

  private static final Layout<RedriveResult> REDRIVE =
      new Layout<RedriveResult>()
          .detail("redriven", RedriveResult::redriven)
          .detail("skipped", RedriveResult::skipped);

  @Command(name = "list", description = "Shows where dead letters came from, and why they failed.")
  void list(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Mixin GroupArguments group,
      @Mixin PageOptions pages,
      @Option(names = "--wide", description = "Shows whole errors, and more of each key and value.")
          boolean wide) {
    PageOptions.Part part = pages.part();
    GroupInfo info = server.ask(admin -> admin.describeGroup(group.topic, group.name));
    Listing<DeadLetter> listing = output.listing(DeadLetter.layout(wide));
    if (info.deadLetters() == 0) {
      listing.flush();
      return;
    }
    try (Consumer consumer = server.client(Consumer::builder).connect()) {
      part.print(
          listing,
          PAGE_MESSAGES,
          (start, count) -> {
            Page<Message> page = consumer.read(info.deadLetterTopic(), start, count).join();
            return new Page<>(
                page.items().stream()
                    .map(DeadLetter::new)
                    .filter(each -> each.isOf(group))
                    .toList(),
                page.next());
          });
    }
  }

  @Command(
      name = "redrive",
      description = "Returns dead letters to the group that failed them, and to no other.")
  void redrive(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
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
    RedriveResult result;
    try (ProgressLine progress = new ProgressLine()) {
      LongConsumer onProgress = count -> progress.count("Redriven", count);
      result = server.ask(admin -> admin.redrive(group.topic, group.name, first, last, onProgress));
    }
    output.show(REDRIVE, result);
  }
}
