package io.sluice.broker.storage;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A file of blocks, from one stream or from many. Once it is closed it never changes, until it is
 * deleted whole. Confined to the loop, but for its name.
 */
final class Segment {
  static final Pattern FILE_NAME = Pattern.compile("[0-9a-f]{16}\\.segment");

  /** Also the epoch of its frames. */
  final long id;

  /** The bodies that were put here, of which some may have been released since. */
  final List<CachedBody> bodies = new ArrayList<>();

  long fileBytes;
  int liveBodies;

  /** How many backups have yet to copy it. */
  int pins;

  /** What its blocks take, without the padding that moving them would only bring back. */
  long blockBytes;

  /** The share of the file that live entries account for. */
  long neededBytes;

  /** Whether blocks are still being added, or are not all written yet. */
  boolean open;

  /** What the compactor last saw of {@link #neededBytes}, and since when. */
  long quietNeededBytes = -1;

  long quietSinceMs;
  boolean unreadable;

  Segment(long id) {
    this.id = id;
  }

  static long idOf(Path file) {
    return HexFormat.fromHexDigitsToLong(String.valueOf(file.getFileName()), 0, 16);
  }

  Path pathIn(Path directory) {
    return pathOf(id, directory);
  }

  static Path pathOf(long id, Path directory) {
    return directory.resolve(HexFormat.of().toHexDigits(id) + ".segment");
  }

  long wastedBytes() {
    return blockBytes - neededBytes;
  }
}
