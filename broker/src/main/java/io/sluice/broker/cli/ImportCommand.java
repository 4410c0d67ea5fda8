package io.sluice.broker.cli;

import io.sluice.broker.importing.ImportFailure;
import io.sluice.broker.importing.ImportReport;
import io.sluice.broker.importing.ImportReport.Outcome;
import io.sluice.broker.importing.ImportReport.Status;
import io.sluice.broker.importing.Importer;
import io.sluice.broker.importing.RedisSource;
import io.sluice.broker.importing.Target;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice import}. */
@Command(
    name = "import",
    description = {
      "Copies streams from a live Redis or Valkey, with their groups, and verifies the copies.",
      "Run it again to resume or to catch up. It only reads the source, and changes no topic but its own unused copies."
    })
final class ImportCommand implements Runnable {
  private static final Layout<Outcome> OUTCOME =
      new Layout<Outcome>()
          .column("STREAM", "stream", outcome -> outcome.key().toByteArray())
          .shownAs(Outcome::key)
          .column("STATUS", "status", outcome -> outcome.status().name().toLowerCase(Locale.ROOT))
          .column("ENTRIES", "entries", count(Outcome.Counts::entries))
          .column("COPIED", "copied", count(Outcome.Counts::copied))
          .column("GROUPS", "groups", count(Outcome.Counts::groups))
          .column("PENDING", "pending", count(Outcome.Counts::pending))
          .column("DETAIL", "detail", Outcome::detail);

  @Mixin final ServerOption server = new ServerOption();
  @Mixin final OutputOption output = new OutputOption();
  @Mixin final SourceOptions source = new SourceOptions();

  @Option(
      names = "--match",
      paramLabel = "PATTERN",
      description = "Which keys to copy, as in Redis's SCAN. Default: *.")
  String pattern = "*";

  @Option(
      names = "--quick",
      description = "Compares only the first and last of the entries that earlier runs copied.")
  boolean quick;

  @Option(
      names = "--final",
      description = "If every copy is equal, seals them, so that no later run can change them.")
  boolean seal;

  @Option(
      names = "--origin",
      paramLabel = "HOST:PORT/DB",
      description =
          "Carries on with the copies that were made from this address, such as a replica's.")
  @Nullable String origin;

  private static Layout.Getter<Outcome> count(ToLongFunction<Outcome.Counts> which) {
    return outcome -> {
      Outcome.Counts counts = outcome.counts();
      return counts == null ? null : which.applyAsLong(counts);
    };
  }

  @Override
  public void run() {
    ImportReport report = copy();
    if (!report.skippedKeys().isEmpty()) {
      Main.note(
          report.skippedKeys().entrySet().stream()
              .map(kind -> kind.getValue() + " " + kind.getKey())
              .collect(Collectors.joining(", ", "Skipped other keys: ", ".")));
    }
    if (!report.otherDatabases().isEmpty()) {
      Main.note(
          report.otherDatabases().stream()
              .map(String::valueOf)
              .collect(
                  Collectors.joining(
                      ", ",
                      "Other databases have keys, and were not searched for streams: ",
                      ".")));
    }
    if (report.streams().isEmpty() && report.unreadKeys() == 0) {
      throw Failure.of(
          Exit.NOT_FOUND,
          "No stream matches '%s' in that database. Name another in the URL, as in redis://host/1."
              .formatted(pattern));
    }
    output.list(OUTCOME, report.streams());
    conclude(report);
  }

  private ImportReport copy() {
    try (RedisSource redis = source.open();
        Target target = server.client(Target::builder).connect();
        ProgressLine progress = new ProgressLine()) {
      ServerOption.requireBroker(target.ping());
      return Importer.run(
          redis, target, new Importer.Options(pattern, quick, seal, origin), progress::show);
    } catch (ImportFailure e) {
      throw new Failure(String.valueOf(e.getMessage()), e);
    }
  }

  private String verdict() {
    String compared =
        quick
            ? "Equal as far as compared: --quick left out the entries of earlier runs, but for each stream's first and last."
            : "Verified: the copies equal the source.";
    return compared
        + (seal ? " The copies are sealed." : " Seal them with --final before you switch over.");
  }

  private void conclude(ImportReport report) {
    Status worst = report.worst();
    if (report.unreadKeys() > 0 && worst != Status.FAILED) {
      throw Failure.of(
          Exit.NOT_EQUAL,
          "Not verified: %d of the keys that match could not be read, and may be streams. Narrow --match, or let the Redis user read them."
              .formatted(report.unreadKeys()));
    }
    String some = report.count(worst) + " of " + report.streams().size();
    switch (worst) {
      case EQUAL -> Main.note(verdict());
      case UNCONFIRMED ->
          throw Failure.of(
              Exit.NOT_EQUAL,
              "Not verified: the source is a replica, and may be behind. Run this on its primary, with --origin %s."
                  .formatted(report.origin()));
      case MOVED_ON ->
          throw Failure.of(
              Exit.NOT_EQUAL,
              "The source has moved on in %s streams. Run this again to catch up, the last time with its clients stopped."
                  .formatted(some));
      case GONE ->
          throw Failure.of(
              Exit.NOT_EQUAL,
              "The source no longer has %s streams. Their copies are kept.".formatted(some));
      case FAILED -> throw Failure.of(Exit.FAILED, "Could not import %s streams.".formatted(some));
    }
  }
}
