package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.consumer.Browser;
import io.sluice.consumer.PendingMessage;
import io.sluice.protocol.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice pending}. */
@Command(
    name = "pending",
    description =
        "Lists the messages that a group has not yet acked: who has each, and for how long.")
final class PendingCommand implements Runnable {
  private static final int ERROR_CHARACTERS = 80;

  private static final Layout<PendingMessage> PENDING =
      new Layout<PendingMessage>()
          .column("ID", "id", PendingMessage::id)
          .column("STATE", "state", PendingCommand::stateOf)
          .column("CONSUMER", "consumer", PendingMessage::consumer)
          .column("ATTEMPT", "attempt", PendingMessage::attempt)
          .column("FAILURES", "failures", PendingMessage::failures)
          .column("IDLE", "idle_ms", PendingMessage::idle)
          .column("DUE", "due_in_ms", PendingMessage::dueIn)
          .column("ERROR", "error", PendingMessage::error)
          .shownAs(
              each ->
                  each.error()
                      .map(text -> Printable.shortened(text.getBytes(UTF_8), ERROR_CHARACTERS)));

  @Mixin final ServerOption server = new ServerOption();
  @Mixin final OutputOption output = new OutputOption();
  @Mixin final GroupArguments group = new GroupArguments();
  @Mixin final PageOptions pages = new PageOptions();

  @Option(names = "--consumer", paramLabel = "NAME", description = "Only this consumer's.")
  @Nullable String consumer;

  @Option(
      names = "--idle",
      paramLabel = "TIME",
      description = "Only those idle for this long, such as 5m.")
  String idle = "0";

  @Override
  public void run() {
    PageOptions.Part part = pages.part();
    Duration minIdle = Units.time("--idle", idle, 0, Long.MAX_VALUE);
    try (Browser browser = server.client(Browser::builder).connect()) {
      ServerOption.requireBroker(browser.ping());
      part.print(
          output.listing(PENDING),
          Limits.MAX_PAGE_ITEMS,
          (start, count) ->
              browser.listPending(group.topic, group.name, consumer, minIdle, start, count).join());
    }
  }

  private static String stateOf(PendingMessage message) {
    return message.held() ? "held" : message.consumer().isPresent() ? "in-flight" : "waiting";
  }
}
