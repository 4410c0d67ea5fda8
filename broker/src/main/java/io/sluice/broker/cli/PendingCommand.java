package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Ids;
import io.sluice.protocol.Limits;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.PendingMessage;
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
          .column("ID", "id", each -> Ids.fromWire(each.getId()))
          .column("STATE", "state", PendingCommand::stateOf)
          .column("CONSUMER", "consumer", each -> each.hasConsumer() ? each.getConsumer() : null)
          .column("ATTEMPT", "attempt", PendingMessage::getAttempt)
          .column("FAILURES", "failures", PendingMessage::getFailures)
          .column(
              "IDLE",
              "idle_ms",
              each -> each.hasIdleMs() ? Duration.ofMillis(each.getIdleMs()) : null)
          .column(
              "DUE",
              "due_in_ms",
              each -> each.hasDueInMs() ? Duration.ofMillis(each.getDueInMs()) : null)
          .column("ERROR", "error", each -> each.getError().isEmpty() ? null : each.getError())
          .shownAs(each -> Printable.shortened(each.getError().getBytes(UTF_8), ERROR_CHARACTERS));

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
    ListPendingRequest.Builder request =
        ListPendingRequest.newBuilder()
            .setTopic(Checks.topic(group.topic))
            .setGroup(Checks.group(group.name))
            .setConsumer(consumer == null ? "" : Checks.name("consumer", consumer))
            .setMinIdleMs(Units.time("--idle", idle, 0, Long.MAX_VALUE).toMillis());
    try (Browser browser = Browser.connect(server)) {
      part.print(
          output.listing(PENDING),
          Limits.MAX_PAGE_ITEMS,
          (start, count) ->
              browser.pending(request.setStart(Ids.toWire(start)).setMaxMessages(count).build()));
    }
  }

  private static String stateOf(PendingMessage message) {
    return message.getHeld() ? "held" : message.hasConsumer() ? "in-flight" : "waiting";
  }
}
