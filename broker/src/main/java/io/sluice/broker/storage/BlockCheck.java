package io.sluice.broker.storage;

import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamRepair;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads every block that the streams name, and takes those that are damaged out of them. */
final class BlockCheck {
  /** Neighbouring blocks of one stream that one damage has taken. */
  private record Run(Damage cause, EntryId first, EntryId last, long entries) {}

  private final Segments segments;
  private final Findings findings;
  private final Set<Segment> headersChecked = new HashSet<>();

  BlockCheck(Segments segments, Findings findings) {
    this.segments = segments;
    this.findings = findings;
  }

  void run(List<Stream> streams, Progress progress) throws IOException {
    long totalBytes = OfflineBlocks.bytesOf(streams);
    long doneBytes = 0;
    for (Stream stream : streams) {
      Run run = null;
      for (StreamRepair.Extent block : StreamRepair.blocksOf(stream)) {
        Damage damage = check(block.body());
        if (run != null && !run.cause().equals(damage)) {
          drop(stream, run);
          run = null;
        }
        if (damage != null) {
          run =
              run == null
                  ? new Run(damage, block.first(), block.last(), block.entries())
                  : new Run(damage, run.first(), block.last(), run.entries() + block.entries());
        }
        doneBytes += block.body().imageBytes();
        progress.update("Checking", doneBytes, totalBytes);
      }
      if (run != null) {
        drop(stream, run);
      }
    }
  }

  private void drop(Stream stream, Run run) {
    findings.lose(stream, run.cause(), run.first(), run.last(), OptionalLong.of(run.entries()));
    stream.remove(run.first(), run.last());
  }

  private @Nullable Damage check(BlockBody body) throws IOException {
    BlockPlace place = OfflineBlocks.placeOf(body);
    try {
      checkHeader(segments.holding(place.segmentId(), place.offset(), place.frameBytes()));
      StreamRepair.verify(body);
      return null;
    } catch (StorageException e) {
      return e.damageOrThrow();
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof StorageException cause) {
        return cause.damageOrThrow();
      }
      throw e;
    } catch (MalformedBytes e) {
      Path file = Segment.pathOf(place.segmentId(), segments.directory);
      return new Damage(file, place.offset(), String.valueOf(e.getMessage()));
    }
  }

  /** Blocks are checked against the file's name, so a damaged header costs none of them. */
  void checkHeader(Segment segment) throws IOException {
    if (headersChecked.add(segment)) {
      try {
        FileHeader.check(segment.pathIn(segments.directory), FileHeader.Kind.SEGMENT);
      } catch (StorageException e) {
        findings.add(e.damageOrThrow());
      }
    }
  }
}
