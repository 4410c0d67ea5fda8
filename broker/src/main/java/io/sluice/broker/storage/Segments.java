package io.sluice.broker.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The segment files that exist, and which of them nothing needs. Confined to the loop. */
final class Segments {
  final Path directory;
  private final Map<Long, Segment> byId = new LinkedHashMap<>();
  private final Set<Segment> unneeded = new LinkedHashSet<>();
  private long fileBytes;
  private long grownBytes;

  /** Takes every file to be unneeded, until a block is found to be in it. */
  Segments(Path directory) throws IOException {
    this.directory = directory;
    for (Path file : DataDirectory.list(directory, Segment.FILE_NAME)) {
      Segment segment = add(Segment.idOf(file));
      grow(segment, Files.size(file));
      segment.blockBytes = Math.max(0, segment.fileBytes - DiskFile.PAGE_BYTES);
    }
  }

  Segment add(long id) {
    Segment segment = new Segment(id);
    byId.put(id, segment);
    unneeded.add(segment);
    return segment;
  }

  /** Returns the segment that a checkpoint puts a block in. */
  Segment holding(long id, int offset, int frameBytes) throws StorageException {
    Segment segment = byId.get(id);
    if (segment == null) {
      throw StorageException.damaged(Segment.pathOf(id, directory), 0, "the file is missing");
    }
    if ((long) offset + frameBytes > segment.fileBytes) {
      throw StorageException.damaged(
          segment.pathIn(directory), segment.fileBytes, "the file has been cut short");
    }
    return segment;
  }

  void grow(Segment segment, long newFileBytes) {
    fileBytes += newFileBytes - segment.fileBytes;
    grownBytes += Math.max(0, newFileBytes - segment.fileBytes);
    segment.fileBytes = newFileBytes;
  }

  void link(CachedBody body, Segment segment) {
    segment.bodies.add(body);
    if (segment.liveBodies++ == 0) {
      unneeded.remove(segment);
    }
  }

  void unlink(Segment segment) {
    if (--segment.liveBodies == 0) {
      segment.bodies.clear();
      unneeded.add(segment);
    } else if (segment.bodies.size() > 2 * segment.liveBodies) {
      segment.bodies.removeIf(body -> body.released);
    }
  }

  Collection<Segment> all() {
    return byId.values();
  }

  /** Returns those with no live block and no pin. The last checkpoint may still name them. */
  List<Segment> unneeded() {
    return unneeded.stream().filter(segment -> segment.pins == 0).toList();
  }

  long unneededBytes() {
    return unneeded().stream().mapToLong(segment -> segment.fileBytes).sum();
  }

  long fileBytes() {
    return fileBytes;
  }

  /** Returns a count that rises with the room that is given to blocks. */
  long grownBytes() {
    return grownBytes;
  }

  /** Any thread may call this. */
  void deleteFiles(List<Segment> segments) throws IOException {
    for (Segment segment : segments) {
      Files.deleteIfExists(segment.pathIn(directory));
    }
  }

  void forget(List<Segment> segments) {
    for (Segment segment : segments) {
      grow(segment, 0);
      byId.remove(segment.id);
      unneeded.remove(segment);
    }
  }
}
