package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ItemSource;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.OfflineState;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.FrozenStream;
import io.sluice.broker.stream.Stream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a checkpoint as recovery does, but goes on after damage, and keeps half-read streams. */
final class CheckpointCheck {
  private final DataDirectory directory;
  private final Path file;
  private final OfflineState offline;
  private final Findings findings;
  private final Mending mending;

  /** The streams whose record breaks off. */
  final Set<Stream> halfRead = new HashSet<>();

  /** The last damage that cost records, if any did. */
  @Nullable Damage recordsLost;

  /** The stream that is being read, if it may be kept when the reading fails. */
  private @Nullable Stream reading;

  CheckpointCheck(
      DataDirectory directory, OfflineState offline, Findings findings, Mending mending) {
    this.directory = directory;
    this.file = directory.checkpoint();
    this.offline = offline;
    this.findings = findings;
    this.mending = mending;
  }

  /** Returns the number of the first journal frame to replay. */
  long run() throws IOException {
    NavigableSet<Long> journals = JournalFiles.list(directory.journal()).navigableKeySet();
    long oldest = journals.isEmpty() ? JournalFiles.FIRST_SEQUENCE : journals.first();
    if (Files.notExists(file)) {
      if (!journals.contains(JournalFiles.FIRST_SEQUENCE)) {
        lose(new Damage(file, 0, "the file is missing, or the journal's first file"));
      }
      return oldest;
    }
    try (FileWindow in = new FileWindow(file)) {
      FileHeader header;
      Damage unsure = null;
      try {
        header = FileHeader.read(in, FileHeader.Kind.CHECKPOINT, file);
      } catch (StorageException e) {
        Damage damage = e.damageOrThrow();
        findings.add(damage);
        Optional<FileHeader> repaired =
            DamagedFiles.repairHeader(in, FileHeader.Kind.CHECKPOINT, file);
        header = repaired.orElse(DamagedFiles.guessHeader(in, FileHeader.Kind.CHECKPOINT));
        unsure = repaired.isEmpty() && !journals.contains(header.firstSequence()) ? damage : null;
      }
      readRecords(in, header);
      if (unsure == null) {
        return header.firstSequence();
      }
      if (!offline.streams().isEmpty()) {
        mending.framesLost(unsure);
      }
      return oldest;
    }
  }

  private void readRecords(FileWindow in, FileHeader header) throws IOException {
    CheckpointReader reader = new CheckpointReader(in, header);
    for (boolean more = true; more; ) {
      try {
        more = reader.restoreRecord(offline.state(), this::thaw);
      } catch (MalformedBytes e) {
        Damage damage = new Damage(file, reader.frameOffset(), String.valueOf(e.getMessage()));
        lose(damage);
        keepHalfRead(damage);
        more = skipToRecord(in, header.epoch(), reader);
      }
    }
  }

  private void thaw(Keyspace keyspace, ItemSource source) {
    ByteReader in = source.next();
    Name key = Name.readFrom(in);
    long expiresAtMs = in.readVarint();
    MalformedBytes.require(keyspace.get(key) == null, "a key is there twice");
    Stream stream = keyspace.getOrCreate(key);
    keyspace.setExpiry(stream, expiresAtMs);
    try {
      FrozenStream.thaw(() -> nextItem(source, stream), stream);
    } catch (MalformedBytes e) {
      if (reading == null) {
        // The bytes themselves are wrong, so what came of them cannot be trusted.
        keyspace.delete(key);
      }
      throw e;
    }
  }

  private ByteReader nextItem(ItemSource source, Stream stream) {
    reading = stream;
    ByteReader item = source.next();
    reading = null;
    return item;
  }

  private void keepHalfRead(Damage cause) {
    Stream stream = reading;
    reading = null;
    if (stream == null) {
      return;
    }
    halfRead.add(stream);
    EntryId top = stream.topId();
    EntryId from = top == null ? EntryId.MIN : top.next();
    if (stream.lastId().equals(EntryId.MIN)) {
      findings.loseFrom(stream, cause, EntryId.MIN);
    } else if (from != null && stream.groups().isEmpty()) {
      findings.lose(stream, cause, from, stream.lastId(), OptionalLong.empty());
    }
    mending.recordBreaksOff(stream);
  }

  /** Tells whether there is a further frame that begins a record. */
  private boolean skipToRecord(FileWindow in, long epoch, CheckpointReader reader)
      throws IOException {
    DamagedFiles.Found found = DamagedFiles.nextFrame(in, epoch, reader.frameOffset() + 1, 1);
    while (found != null && found.header().payloadBytes() > 0) {
      ByteReader payload = in.payload(found.offset(), found.header());
      // The reader reports a frame that fails its checksum.
      if (payload == null || payload.readByte() == CheckpointFile.BEGINS_RECORD) {
        reader.skipTo(found.offset(), found.numberFrom(1));
        return true;
      }
      long end = found.end();
      found = DamagedFiles.nextFrame(in, epoch, end, 1);
      if (found != null && found.offset() != end) {
        lose(new Damage(file, end, "a frame is missing or fails its checksum"));
      }
    }
    return false;
  }

  private void lose(Damage damage) {
    recordsLost = damage;
    mending.checkpointRecordsLost(damage);
  }
}
