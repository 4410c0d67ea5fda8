package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.cli.Reading.Row;
import io.sluice.client.Admin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice top}. */
@Command(
    name = "top",
    description = {
      "Shows each group's lag and rates, worst first, until it is stopped.",
      "At a terminal it redraws in place. Otherwise it prints a snapshot after each interval."
    })
final class TopCommand implements Callable<Integer> {
  /** Short, so that figures which have gone stale are soon marked. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final int NAME_CHARACTERS = 32;

  /** The summary, the notice below it, the headings, and the line that the cursor is on. */
  private static final int OTHER_LINES = 4;

  private static final Layout<Row> ROW =
      new Layout<Row>()
          .jsonOnly("time", Row::time)
          .column("TOPIC", "topic", row -> row.group().topic())
          .shownAs(row -> cut(row.group().topic()))
          .column("GROUP", "group", row -> row.group().name())
          .shownAs(row -> cut(row.group().name()))
          .column("STATUS", "status", Row::status)
          .column("LAG", "lag", row -> row.group().lag())
          .column("PENDING", "pending", row -> row.group().pending())
          .column("OLDEST", "oldest_unacked_ms", row -> row.group().oldestUnacked())
          .column("IN/S", "published_per_second", Row::published)
          .column("ACK/S", "acked_per_second", Row::acked)
          .column("RETRY/S", "redelivered_per_second", Row::redelivered)
          .column("DEAD", "dead_letters", row -> row.group().deadLetters())
          .jsonOnly("consumer_count", row -> row.group().consumerCount());

  @Mixin final ServerOption server = new ServerOption();
  @Mixin final OutputOption output = new OutputOption();

  @Parameters(arity = "0..1", paramLabel = "TOPIC", description = "Only this topic's groups.")
  @Nullable String topic;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "The time between readings. Default: 2s.")
  String interval = "2s";

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "Prints N snapshots, even at a terminal, and exits.")
  @Nullable String count;

  @Override
  public Integer call() throws InterruptedException {
    long pauseMs =
        Units.time("--interval", interval, 100, Duration.ofHours(1).toMillis()).toMillis();
    long snapshots =
        count == null ? Long.MAX_VALUE : Units.count("--count", count, 1, Integer.MAX_VALUE);
    try (Admin admin = server.client(Admin::builder).deadline(PATIENCE).connect()) {
      ServerOption.requireBroker(admin.ping());
      Reading first = Reading.of(admin, topic);
      if (count == null && !output.json && Terminal.canRedrawOutput()) {
        redraw(admin, first, pauseMs);
      } else {
        print(admin, first, pauseMs, snapshots);
      }
    }
    return Exit.OK.code;
  }

  private void print(Admin admin, Reading first, long pauseMs, long snapshots)
      throws InterruptedException {
    Reading earlier = first;
    for (long done = 0; done < snapshots; done++) {
      Thread.sleep(pauseMs);
      Reading now = Reading.of(admin, topic);
      if (!output.json) {
        StandardOutput.print(done == 0 ? "" : "\n");
        now.summarySince(earlier).print();
      }
      output.list(ROW, now.rowsSince(earlier));
      earlier = now;
    }
  }

  private void redraw(Admin admin, Reading first, long pauseMs) throws InterruptedException {
    Reading earlier = null;
    Reading now = first;
    String trouble = "";
    try (Screen screen = new Screen()) {
      while (true) {
        screen.draw(frame(now, earlier, trouble));
        Thread.sleep(pauseMs);
        try {
          Reading next = Reading.of(admin, topic);
          earlier = now;
          now = next;
          trouble = "";
        } catch (CompletionException e) {
          if (Exit.after(e) != Exit.UNREACHABLE) {
            throw e;
          }
          trouble = "The broker does not answer. These figures are from the time above.";
        }
      }
    }
  }

  private static List<String> frame(Reading now, @Nullable Reading earlier, String trouble) {
    Terminal.Size size = Terminal.size();
    List<Row> rows = now.rowsSince(earlier);
    int shown = Math.min(rows.size(), Math.max(0, size.rows() - OTHER_LINES));
    Table table = new Table().row(ROW.headings());
    rows.subList(0, shown).forEach(row -> table.row(ROW.cells(row)));
    List<String> groups = table.lines(size.columns());

    List<String> lines = new ArrayList<>(now.summarySince(earlier).lines(size.columns()));
    String notice =
        (shown < rows.size() ? "The worst " + shown + " groups. " : "") + "Ctrl-C quits.";
    lines.add(trouble.isEmpty() ? notice : Screen.red(trouble));
    lines.add(Screen.bold(groups.get(0)));
    lines.addAll(groups.subList(1, groups.size()));
    return lines;
  }

  private static String cut(String name) {
    return Printable.shortened(name.getBytes(UTF_8), NAME_CHARACTERS);
  }
}
