package io.sluice.broker.importing;

import java.util.Locale;
import java.util.function.Supplier;

/** Counts the items of each step of the work on one stream, for the progress line. */
final class Meter {
  private final ImportProgress progress;
  private final String stream;
  private final Supplier<String> text = this::text;
  private String activity = "";
  private long done;
  private long total;

  Meter(ImportProgress progress, String stream) {
    this.progress = progress;
    this.stream = stream;
  }

  void begin(String newActivity, long newTotal) {
    activity = newActivity;
    done = 0;
    total = newTotal;
    progress.show(text);
  }

  void step() {
    if (++done % 64 == 0) {
      progress.show(text);
    }
  }

  private String text() {
    return String.format(
        Locale.ROOT, "%s: %,d of %,d in %s", activity, done, Math.max(done, total), stream);
  }
}
