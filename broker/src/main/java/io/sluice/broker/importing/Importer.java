package io.sluice.broker.importing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.sluice.broker.bytes.Glob;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.importing.ImportReport.Outcome;
import io.sluice.broker.importing.ImportReport.Status;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One run of {@code sluice import}. */
public final class Importer {
  /** What the broker may say of one topic and not of the next. */
  private static final Set<Reason> TOPIC_REFUSALS =
      EnumSet.of(
          Reason.CONFLICT,
          Reason.INVALID_REQUEST,
          Reason.PERMISSION_DENIED,
          Reason.GROUP_NOT_FOUND);

  /** Seals that are under way together share a sync. */
  private static final int SEALS_AT_ONCE = 64;

  /**
   * What a run is to do.
   *
   * @param pattern the keys to copy, as in SCAN
   * @param quick see {@link CatchUp#run}
   * @param seal whether to seal the copies, if all are equal
   * @param origin the copies' mark, if it is not the source's address
   */
  public record Options(String pattern, boolean quick, boolean seal, @Nullable String origin) {}

  private record Copied(long entries, boolean trustedOthers) {}

  private final RedisSource source;
  private final Target target;
  private final Options options;
  private final String origin;
  private final ImportProgress progress;
  private final NavigableMap<ByteString, Outcome> outcomes =
      new TreeMap<>(ByteString.unsignedLexicographicalComparator());

  private Importer(RedisSource source, Target target, Options options, ImportProgress progress) {
    this.options = options;
    this.origin = Objects.requireNonNullElse(options.origin(), source.origin());
    this.source = source;
    this.target = target;
    this.progress = progress;
  }

  public static ImportReport run(
      RedisSource source, Target target, Options options, ImportProgress progress) {
    try {
      return new Importer(source, target, options, progress).run();
    } catch (RedisRefusal e) {
      throw new ImportFailure(String.valueOf(e.getMessage()), e);
    }
  }

  private ImportReport run() {
    String pattern = options.pattern();
    Set<ByteString> streams = source.scan(pattern, progress).streams();
    Map<ByteString, Copied> copied = new LinkedHashMap<>();
    int number = 0;
    for (ByteString key : streams) {
      Meter meter = meter(++number, streams.size());
      attempt(
          key,
          () -> {
            CatchUp catchUp = new CatchUp(new Original(source, key), copyOf(key), meter);
            catchUp.run(options.quick());
            copied.put(key, new Copied(catchUp.appended(), catchUp.trusted()));
          });
    }

    // The verdicts come last, so that they are as fresh as they can be.
    RedisSource.Keys keys = source.scan(pattern, progress);
    for (ByteString key : keys.streams()) {
      if (!streams.contains(key)) {
        note(key, Status.MOVED_ON, "The stream is new.");
      }
    }
    Glob wanted = new Glob(new String(pattern.getBytes(UTF_8), ISO_8859_1));
    target.forEachTopic(
        topic -> {
          if (!streams.contains(topic)
              && wanted.matches(nameOf(topic))
              && isCopy(topic)
              && source.lacksStream(topic)) {
            note(
                topic,
                Status.GONE,
                "The source no longer has this stream. Delete its copy if that is right.");
          }
        });
    number = 0;
    for (Map.Entry<ByteString, Copied> each : copied.entrySet()) {
      Meter meter = meter(++number, copied.size());
      attempt(each.getKey(), () -> compare(each.getKey(), each.getValue(), meter));
    }
    if (source.isOrWasReplica()) {
      outcomes.replaceAll((key, outcome) -> unconfirmed(outcome));
    }
    List<Integer> otherDatabases = source.otherDatabases();
    if (options.seal() && report(keys, otherDatabases).isEqual()) {
      seal(List.copyOf(outcomes.keySet()));
    }
    return report(keys, otherDatabases);
  }

  private ImportReport report(RedisSource.Keys keys, List<Integer> otherDatabases) {
    return new ImportReport(
        origin, List.copyOf(outcomes.values()), keys.others(), keys.unread(), otherDatabases);
  }

  private static Outcome unconfirmed(Outcome outcome) {
    return outcome.status() == Status.EQUAL
        ? new Outcome(
            outcome.key(), Status.UNCONFIRMED, "The source is a replica.", outcome.counts())
        : outcome;
  }

  private void seal(List<ByteString> keys) {
    for (int from = 0; from < keys.size(); from += SEALS_AT_ONCE) {
      progress.show(() -> "Sealing the copies");
      Map<ByteString, Copy> copies = new LinkedHashMap<>();
      keys.subList(from, Math.min(from + SEALS_AT_ONCE, keys.size()))
          .forEach(key -> copies.put(key, copyOf(key)));
      copies.values().forEach(Copy::seal);
      copies.forEach((key, copy) -> attempt(key, copy::settle));
    }
  }

  private void compare(ByteString key, Copied copied, Meter meter) {
    Original original = new Original(source, key);
    Original.Summary summary = original.summary();
    Set<String> differences = Comparison.differences(original, summary, copyOf(key), meter);
    outcomes.put(
        key,
        new Outcome(
            nameOf(key),
            differences.isEmpty() ? Status.EQUAL : Status.MOVED_ON,
            differences.isEmpty()
                ? (copied.trustedOthers()
                    ? "Of the earlier entries, only the first and last were compared."
                    : "")
                : "Its " + String.join(" and ", differences) + " have changed.",
            new Outcome.Counts(
                summary.length(), copied.entries(), summary.groups().size(), summary.unacked())));
  }

  /** Does some work on one stream, and makes that stream's outcome of what concerns it alone. */
  private void attempt(ByteString key, Runnable work) {
    try {
      work.run();
      return;
    } catch (StreamFailure e) {
      note(key, Status.FAILED, String.valueOf(e.getMessage()));
    } catch (SluiceException e) {
      if (e.reason() == Reason.TOPIC_NOT_FOUND) {
        note(key, Status.MOVED_ON, "The copy expired, or was deleted, during the run.");
      } else if (TOPIC_REFUSALS.contains(e.reason())) {
        note(key, Status.FAILED, String.valueOf(e.getMessage()));
      } else {
        throw e;
      }
    } catch (RedisRefusal e) {
      if (!e.meansGone()) {
        throw e;
      }
      note(key, Status.MOVED_ON, "The stream or one of its groups was deleted while it was read.");
    }
    source.disconnect();
  }

  private boolean isCopy(ByteString topic) {
    try {
      return copyOf(topic).describe().hasCounters();
    } catch (SluiceException e) {
      if (TOPIC_REFUSALS.contains(e.reason())) {
        return false;
      }
      throw e;
    }
  }

  private void note(ByteString key, Status status, String detail) {
    outcomes.put(key, new Outcome(nameOf(key), status, detail, null));
  }

  private Copy copyOf(ByteString key) {
    return new Copy(target, key, origin);
  }

  private Meter meter(int number, int streams) {
    return new Meter(progress, "stream " + number + " of " + streams);
  }

  private static Name nameOf(ByteString key) {
    return Name.copyOf(key.toByteArray(), 0, key.size());
  }
}
