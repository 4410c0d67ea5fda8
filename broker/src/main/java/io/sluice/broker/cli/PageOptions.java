package io.sluice.broker.cli;

import io.sluice.client.MessageId;
import io.sluice.consumer.Page;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a part of a long listing in the order of IDs. */
final class PageOptions {
  @Option(names = "--from", paramLabel = "ID", description = "The first ID. Default: the oldest.")
  @Nullable String from;

  @Option(names = "--limit", paramLabel = "N", description = "The most to show. Default: 100.")
  @Nullable String limit;

  @Option(names = "--all", description = "Shows every one.")
  boolean all;

  /** A part that has been checked. */
  record Part(MessageId first, long count) {
    /** Prints it, given a way to read up to so many records from an ID on. */
    <T> void print(
        Listing<T> listing, int pageSize, BiFunction<MessageId, Integer, Page<T>> pages) {
      long printed = 0;
      Optional<MessageId> next = Optional.of(first);
      try (ProgressLine progress = ProgressLine.besideOutput()) {
        while (printed < count && next.isPresent()) {
          Page<T> page = pages.apply(next.get(), (int) Math.min(count - printed, pageSize));
          page.items().forEach(listing::add);
          printed += page.items().size();
          progress.count("Messages", printed);
          next = page.next();
        }
      }
      listing.flush();
      next.ifPresent(
          id -> Main.note("There are more. Give --all, or go on with --from " + id + "."));
    }
  }

  Part part() {
    Main.refuseBoth(limit != null, "--limit", all, "--all");
    return new Part(
        from == null ? MessageId.START : MessageId.parse(from),
        all
            ? Long.MAX_VALUE
            : Units.count("--limit", limit == null ? "100" : limit, 1, Integer.MAX_VALUE));
  }
}
