package io.sluice.broker.storage;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamKey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The damage that a check has found, and what it costs. Losses follow their stream through the
 * journal, so the report names each topic as it is at the end, and leaves out what was deleted.
 */
final class Findings {
  private record Hole(Damage cause, EntryId from, EntryId to, OptionalLong count) {}

  private final Map<Damage, List<CheckReport.Loss>> losses = new LinkedHashMap<>();
  private final Map<Stream, List<Hole>> holes = new LinkedHashMap<>();

  /** The holes whose end only the stream's next append will show. */
  private final Map<Stream, Hole> openHoles = new LinkedHashMap<>();

  private final Set<String> cautions = new LinkedHashSet<>();
  private final Map<Stream, Set<String>> streamCautions = new LinkedHashMap<>();
  private Optional<String> tornWrite = Optional.empty();

  boolean isClean() {
    return losses.isEmpty();
  }

  void add(Damage damage) {
    losses.putIfAbsent(damage, new ArrayList<>());
  }

  void lose(Stream stream, Damage cause, EntryId from, EntryId to, OptionalLong count) {
    add(cause);
    if (!from.isAfter(to)) {
      holes
          .computeIfAbsent(stream, none -> new ArrayList<>())
          .add(new Hole(cause, from, to, count));
    }
  }

  /** Notes that anything may be missing from an ID up to the stream's next append. */
  void loseFrom(Stream stream, Damage cause, EntryId from) {
    add(cause);
    openHoles.putIfAbsent(stream, new Hole(cause, from, EntryId.MAX, OptionalLong.empty()));
  }

  void appending(Stream stream, EntryId first) {
    Hole open = openHoles.remove(stream);
    EntryId before = first.previous();
    if (open != null && before != null && before.isAfter(EntryId.MIN)) {
      lose(stream, open.cause(), open.from(), before, open.count());
    }
  }

  /** What has been deleted since is not missing. */
  void removing(Stream stream, EntryId from, EntryId to) {
    for (Hole hole : Objects.requireNonNullElse(holes.remove(stream), List.<Hole>of())) {
      EntryId after = to.next();
      if (from.isAfter(hole.to()) || hole.from().isAfter(to)) {
        lose(stream, hole.cause(), hole.from(), hole.to(), hole.count());
      } else if (from.isAfter(hole.from())) {
        lose(stream, hole.cause(), hole.from(), hole.to(), OptionalLong.empty());
      } else if (after != null) {
        lose(stream, hole.cause(), after, hole.to(), OptionalLong.empty());
      }
    }
  }

  void copied(Stream source, Stream copy) {
    for (Hole hole : holes.getOrDefault(source, List.of())) {
      lose(copy, hole.cause(), hole.from(), hole.to(), hole.count());
    }
    Hole open = openHoles.get(source);
    if (open != null) {
      openHoles.put(copy, open);
    }
  }

  void caution(String sentence) {
    cautions.add(sentence);
  }

  /** Adds a sentence whose subject is the topic, under the name that it has at the end. */
  void caution(Stream stream, String predicate) {
    streamCautions.computeIfAbsent(stream, none -> new LinkedHashSet<>()).add(predicate);
  }

  void endsInTornWrite(Path file, long offset) {
    tornWrite = Optional.of("offset " + offset + " of " + file);
  }

  /** Call this once, with the streams that are left. */
  CheckReport report(List<Stream> streams) {
    long messages = 0;
    for (Stream stream : streams) {
      StreamKey topic = StreamKey.of(stream);
      messages += stream.length();
      List<Hole> all = new ArrayList<>(holes.getOrDefault(stream, List.of()));
      Optional.ofNullable(openHoles.get(stream)).ifPresent(all::add);
      for (Hole hole : all) {
        Objects.requireNonNull(losses.get(hole.cause()))
            .add(new CheckReport.Loss(topic, hole.from(), hole.to(), hole.count()));
      }
      for (String predicate : streamCautions.getOrDefault(stream, Set.of())) {
        caution("The " + CheckReport.describe(topic) + " " + predicate);
      }
    }
    return new CheckReport(losses, List.copyOf(cautions), tornWrite, streams.size(), messages);
  }
}
