package io.sluice.broker.cli;

import io.sluice.broker.storage.CheckReport;
import io.sluice.broker.storage.Damage;
import io.sluice.broker.storage.DataCheck;
import io.sluice.broker.storage.Progress;
import io.sluice.broker.storage.StorageLimits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice check}. */
@Command(
    name = "check",
    description = {
      "Verifies a data directory that no broker is using, and never changes it.",
      "Lists each damage by file and offset, with the messages that it costs."
          + " The exit code is 0 if there is none, and otherwise 1."
    })
final class CheckCommand implements Callable<Integer> {
  /** Half of this is the cache, which then holds the blocks that a usual journal makes. */
  private static final long MOST_MEMORY_BYTES = 256 << 20;

  private static final Layout<Map.Entry<Damage, List<CheckReport.Loss>>> DAMAGE =
      new Layout<Map.Entry<Damage, List<CheckReport.Loss>>>()
          .jsonOnly("file", each -> each.getKey().file())
          .jsonOnly("offset", each -> each.getKey().offset())
          .jsonOnly("problem", each -> each.getKey().problem())
          .jsonOnly("losses", Map.Entry::getValue);

  private static final Layout<CheckReport> REPORT =
      new Layout<CheckReport>()
          .jsonOnly("sound", CheckReport::isClean)
          .jsonOnly("topics", CheckReport::topics)
          .jsonOnly("messages", CheckReport::messages)
          .jsonOnly("damage", report -> DAMAGE.ofAll(List.copyOf(report.losses().entrySet())))
          .jsonOnly("cautions", CheckReport::cautions)
          .jsonOnly("unfinished_write", CheckReport::tornWrite);

  @Mixin final OutputOption output = new OutputOption();

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "The directory to verify. Default: ${DEFAULT-VALUE}.")
  Path dataDir = Path.of("data");

  @Option(
      names = "--salvage",
      paramLabel = "NEW_DIR",
      description =
          "Also writes all that can be kept to this directory, which must be missing or empty."
              + " A broker can then be started on it.")
  @Nullable Path salvage;

  /** Returns a check whose cache fits this JVM's heap. */
  static DataCheck newCheck(Progress progress) {
    long memoryBytes = Math.min(Runtime.getRuntime().maxMemory() / 2, MOST_MEMORY_BYTES);
    return new DataCheck(StorageLimits.of(memoryBytes, 0), progress);
  }

  @Override
  public Integer call() {
    CheckReport report;
    try (ProgressLine progress = new ProgressLine()) {
      DataCheck check = newCheck(progress);
      report = salvage == null ? check.check(dataDir) : check.salvage(dataDir, salvage);
    } catch (IOException e) {
      throw Failure.to((salvage == null ? "check " : "salvage ") + dataDir, e);
    } catch (OutOfMemoryError e) {
      throw new Failure(
          "The check needs as much heap as the broker. Give it more with SLUICE_JAVA_OPTS=-Xmx...",
          e);
    }
    if (output.json) {
      output.show(REPORT, report);
    } else {
      print(report);
    }
    return report.isClean() ? 0 : 1;
  }

  private void print(CheckReport report) {
    report
        .losses()
        .forEach(
            (damage, losses) -> {
              System.out.println(damage + ".");
              losses.forEach(loss -> System.out.println("  " + loss));
            });
    if (!report.cautions().isEmpty()) {
      System.out.println(salvage == null ? "In a salvage:" : "In " + salvage + ":");
      report.cautions().forEach(caution -> System.out.println("  " + caution));
    }
    report
        .tornWrite()
        .ifPresent(
            place ->
                System.out.println(
                    "The journal ends in an unfinished write, as after a crash, at "
                        + place
                        + "."));
    System.out.println(summaryOf(report));
  }

  private String summaryOf(CheckReport report) {
    String verdict =
        report.isClean()
            ? " is sound"
            : " is damaged in " + CheckReport.counted(report.losses().size(), "place");
    if (salvage != null) {
      return "%s%s. Saved %s to %s.".formatted(dataDir, verdict, report.contents(), salvage);
    }
    return report.isClean()
        ? "%s%s: %s.".formatted(dataDir, verdict, report.contents())
        : "%s%s. Restore a backup, or save %s with --salvage NEW_DIR."
            .formatted(dataDir, verdict, report.contents());
  }
}
