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
import java.util.Set;
import java.util.TreeMap;

/** One run of {@code sluice import}. */
public final class Importer {
  /** What the broker may say of one topic and not of the next. */
  private static final Set<Reason> TOPIC_REFUSALS =
      EnumSet.of(
          Reason.CONFLICT,
          Reason.INVALID_REQUEST,
          Reason.PERMISSION_DENIED,
          Reason.GROUP_NOT_FOUND);

  private final RedisSource source;
  private final Target target;
  private final ImportProgress progress;
  private final NavigableMap<ByteString, Outcome> outcomes =
      new TreeMap<>(ByteString.unsignedLexicographicalComparator());

  private Importer(RedisSource source, Target target, ImportProgress progress) {
    this.source = source;
    this.target = target;
    this.progress = progress;
  }

  /**
   * Copies the streams whose keys match a pattern of Redis's. See {@link CatchUp#run} for quick.
   */
  public static ImportReport run(
      RedisSource source, Target target, String pattern, boolean quick, ImportProgress progress) {
    try {
      return new Importer(source, target, progress).run(pattern, quick);
    } catch (RedisRefusal e) {
      throw new ImportFailure(String.valueOf(e.getMessage()), e);
    }
  }

  private ImportReport run(String pattern, boolean quick) {
    Set<ByteString> streams = source.scan(pattern, progress).streams();
    Map<ByteString, Long> copied = new LinkedHashMap<>();
    int number = 0;
    for (ByteString key : streams) {
      Meter meter = meter(++number, streams.size());
      attempt(
          key,
          () -> {
            CatchUp catchUp = new CatchUp(new Original(source, key), copyOf(key), meter);
            catchUp.run(quick);
            copied.put(key, catchUp.appended());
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
    for (ByteString key : copied.keySet()) {
      Meter meter = meter(++number, copied.size());
      attempt(key, () -> compare(key, copied.getOrDefault(key, 0L), meter));
    }
    return new ImportReport(List.copyOf(outcomes.values()), keys.others());
  }

  private void compare(ByteString key, long copied, Meter meter) {
    Original original = new Original(source, key);
    Original.Summary summary = original.summary();
    Set<String> differences = Comparison.differences(original, summary, copyOf(key), meter);
    outcomes.put(
        key,
        new Outcome(
            nameOf(key),
            differences.isEmpty() ? Status.EQUAL : Status.MOVED_ON,
            differences.isEmpty()
                ? ""
                : "Its " + String.join(" and ", differences) + " have changed.",
            new Outcome.Counts(
                summary.length(), copied, summary.groups().size(), summary.unacked())));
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
    return new Copy(target, key, source.origin());
  }

  private Meter meter(int number, int streams) {
    return new Meter(progress, "stream " + number + " of " + streams);
  }

  private static Name nameOf(ByteString key) {
    return Name.copyOf(key.toByteArray(), 0, key.size());
  }
}
