package io.sluice.broker.cli;

import io.sluice.client.Retention;
import java.time.Duration;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A topic's retention, as options. */
final class RetentionOptions {
  static final Layout<Retention> LAYOUT =
      new Layout<Retention>()
          .jsonOnly("max_age_ms", Retention::maxAge)
          .jsonOnly("max_bytes", Retention::maxBytes)
          .jsonOnly("max_count", Retention::maxCount)
          .jsonOnly("when_acked", Retention::whenAcked)
          .jsonOnly("discard_unacked", Retention::discardUnacked)
          .jsonOnly("compact", Retention::compact);

  @Option(
      names = "--max-age",
      paramLabel = "TIME",
      description = "Removes messages older than this, such as 30m, 12h or 7d.")
  @Nullable String maxAge;

  @Option(
      names = "--max-bytes",
      paramLabel = "SIZE",
      description = "Keeps this much of the newest messages, such as 500m or 10g.")
  @Nullable String maxBytes;

  @Option(names = "--max-count", paramLabel = "N", description = "Keeps the newest N messages.")
  @Nullable String maxCount;

  @Option(
      names = "--when-acked",
      description = "Removes a message once every group has acked it, if there are groups.")
  boolean whenAcked;

  @Option(
      names = "--discard-unacked",
      description = "Removes what is beyond a limit even if a group has not acked it.")
  boolean discardUnacked;

  @Option(
      names = "--compact",
      description = "Removes a message once a later one has its key and every group has acked it.")
  boolean compact;

  @Option(names = "--keep-all", description = "Clears every limit, as on a new topic.")
  boolean keepAll;

  boolean anyGiven() {
    return maxAge != null
        || maxBytes != null
        || maxCount != null
        || whenAcked
        || discardUnacked
        || compact
        || keepAll;
  }

  Retention toRetention() {
    Retention retention =
        Retention.KEEP_ALL
            .withWhenAcked(whenAcked)
            .withDiscardUnacked(discardUnacked)
            .withCompact(compact);
    if (maxAge != null) {
      retention =
          retention.withMaxAge(Duration.ofMillis(Units.MILLISECONDS.parse("--max-age", maxAge)));
    }
    if (maxBytes != null) {
      retention = retention.withMaxBytes(Units.BYTES.parse("--max-bytes", maxBytes));
    }
    if (maxCount != null) {
      retention = retention.withMaxCount(Units.MESSAGES.parse("--max-count", maxCount));
    }
    if (discardUnacked && maxAge == null && maxBytes == null && maxCount == null) {
      throw new IllegalArgumentException(
          "--discard-unacked needs --max-age, --max-bytes or --max-count.");
    }
    if (keepAll != retention.equals(Retention.KEEP_ALL)) {
      throw new IllegalArgumentException(
          "Give either --keep-all, or any of --max-age, --max-bytes, --max-count, --when-acked and --compact.");
    }
    return retention;
  }

  /** Returns the options that would set this retention. */
  static String format(Retention retention) {
    StringJoiner options = new StringJoiner(" ").setEmptyValue("--keep-all");
    retention
        .maxAge()
        .ifPresent(age -> options.add("--max-age " + Units.MILLISECONDS.format(age.toMillis())));
    retention.maxBytes().ifPresent(size -> options.add("--max-bytes " + Units.BYTES.format(size)));
    retention.maxCount().ifPresent(count -> options.add("--max-count " + count));
    if (retention.whenAcked()) {
      options.add("--when-acked");
    }
    if (retention.discardUnacked()) {
      options.add("--discard-unacked");
    }
    if (retention.compact()) {
      options.add("--compact");
    }
    return options.toString();
  }
}
