package io.sluice.broker.storage;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a data directory of the files that a broker sends. Closing deletes an unfinished one. */
public final class BackupTarget implements Closeable {
  private static final Pattern KNOWN_PATH =
      Pattern.compile(
          "checkpoint|segments/%s|journal/%s".formatted(Segment.FILE_NAME, JournalFiles.NAME));

  private final DraftDirectory draft;
  private @Nullable DiskFile file;
  private String filePath = "";
  private long offset;
  private long bytes;

  public BackupTarget(Path path) throws IOException {
    this.draft = new DraftDirectory(path);
  }

  /** Adds bytes to a file. A file's bytes must come together, and in order. */
  public synchronized void write(String path, ByteBuffer chunk) throws IOException {
    DiskFile current = file != null && path.equals(filePath) ? file : begin(path);
    current.write(chunk, offset);
    offset += chunk.remaining();
    bytes += chunk.remaining();
  }

  public synchronized long bytes() {
    return bytes;
  }

  private DiskFile begin(String path) throws IOException {
    if (!KNOWN_PATH.matcher(path).matches()) {
      throw new StorageException("The broker sent a file that no data directory has.");
    }
    endFile();
    filePath = path;
    offset = 0;
    file = new DiskFile(draft.directory.root().resolve(path), false, CREATE_NEW, WRITE);
    return file;
  }

  private void endFile() throws IOException {
    try (DiskFile ended = file) {
      file = null;
      if (ended != null) {
        ended.sync();
      }
    }
  }

  /** Verifies the copy, and makes it usable. */
  public synchronized CheckReport finish(DataCheck check) throws IOException {
    endFile();
    CheckReport report = check.requireClean(draft.directory, "The copy");
    draft.finish();
    return report;
  }

  @Override
  public synchronized void close() throws IOException {
    try (draft) {
      if (file != null) {
        file.close();
      }
    }
  }
}
