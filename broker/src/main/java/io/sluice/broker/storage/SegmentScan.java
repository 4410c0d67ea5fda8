package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.engine.OfflineState;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.BlockImage;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamKey;
import io.sluice.broker.stream.StreamRepair;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds the streams that a damaged checkpoint has lost, from the blocks that nothing names. A
 * block says which key its stream had when it was sealed, but not what has been deleted since.
 */
final class SegmentScan {
  private record Stray(EntryId first, BlockPlace place) {}

  private record Spot(long segmentId, long offset) {}

  private final Segments segments;
  private final OfflineState offline;
  private final Findings findings;
  private final Set<Stream> halfRead;
  private final Set<Spot> named = new HashSet<>();
  private final Map<StreamKey, List<Stray>> strays = new TreeMap<>();

  SegmentScan(Segments segments, OfflineState offline, Findings findings, Set<Stream> halfRead) {
    this.segments = segments;
    this.offline = offline;
    this.findings = findings;
    this.halfRead = halfRead;
    for (Stream stream : offline.streams()) {
      for (StreamRepair.Extent block : StreamRepair.blocksOf(stream)) {
        BlockPlace place = OfflineBlocks.placeOf(block.body());
        named.add(new Spot(place.segmentId(), place.offset()));
      }
    }
  }

  void search(BlockCheck check, Progress progress) throws IOException {
    long doneBytes = 0;
    for (Segment segment : newestFirst()) {
      // A crash may leave a file that has not got its header yet.
      if (segment.fileBytes > DiskFile.PAGE_BYTES) {
        check.checkHeader(segment);
        search(segment);
      }
      doneBytes += segment.fileBytes;
      progress.update("Searching", doneBytes, segments.fileBytes());
    }
  }

  /** Of two blocks with the same entries, the later is likelier to be the one that was in use. */
  private List<Segment> newestFirst() throws IOException {
    Map<Segment, Long> writtenAtMs = new HashMap<>();
    for (Segment segment : segments.all()) {
      Path file = segment.pathIn(segments.directory);
      writtenAtMs.put(segment, Files.getLastModifiedTime(file).toMillis());
    }
    return writtenAtMs.entrySet().stream()
        .sorted(Map.Entry.<Segment, Long>comparingByValue().reversed())
        .map(Map.Entry::getKey)
        .toList();
  }

  private void search(Segment segment) throws IOException {
    Path file = segment.pathIn(segments.directory);
    try (FileWindow in = new FileWindow(file)) {
      DamagedFiles.Found found = DamagedFiles.nextBlock(in, segment.id, DiskFile.PAGE_BYTES);
      for (; found != null; found = DamagedFiles.nextBlock(in, segment.id, found.end())) {
        if (!named.contains(new Spot(segment.id, found.offset()))) {
          try {
            note(segment, found, in.payload(found.offset(), found.header()));
          } catch (MalformedBytes e) {
            findings.add(new Damage(file, found.offset(), String.valueOf(e.getMessage())));
          }
        }
      }
    }
  }

  private void note(Segment segment, DamagedFiles.Found found, @Nullable ByteReader image) {
    if (image == null) {
      throw new MalformedBytes("a block that may have been needed fails its checksum");
    }
    BlockPlace place = new BlockPlace(segment.id, (int) found.offset(), image.remaining(), 0);
    StreamKey key = BlockImage.readKey(image.duplicate());
    MalformedBytes.require(key.database() < Limits.DATABASES, "a block names no database");
    Stream stream = offline.state().databases().get(key.database()).get(key.name());
    if (stream == null
        || (halfRead.contains(stream)
            && stream.groups().isEmpty()
            && !StreamRepair.hasOpenNodes(stream))) {
      Stray stray = new Stray(StreamRepair.firstIdOf(image), place);
      strays.computeIfAbsent(key, none -> new ArrayList<>()).add(stray);
    }
  }

  /** Gives the blocks that were found to their streams. */
  void rebuild(OfflineBlocks blocks, Mending mending) {
    strays.forEach(
        (key, found) -> {
          Keyspace keyspace = offline.state().databases().get(key.database());
          Stream known = keyspace.get(key.name());
          Stream stream = known != null ? known : mending.missingStream(keyspace, key.name());
          found.sort(Comparator.comparing(Stray::first));
          long entries = 0;
          for (Stray stray : found) {
            entries += StreamRepair.adopt(stream, owner -> blocks.bodyAt(stray.place(), owner));
          }
          if (entries > 0) {
            findings.caution(
                stream,
                ("gets %s up to %s back from segments. Some of them may have been deleted, or be"
                        + " those of a topic that once had this name.")
                    .formatted(CheckReport.counted(entries, "message"), stream.topId()));
          }
        });
  }
}
