package io.sluice.broker.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileJournalTest {
  private static final long ONE_FILE = 1 << 30;
  private static final int SECOND_FRAME = FileHeader.BYTES + FrameHeader.BYTES + "first".length();
  private static final int END = SECOND_FRAME + FrameHeader.BYTES + "second".length();

  @TempDir Path directory;

  /** Opens the journal, as recovery does. */
  private JournalWriter open(Fsync fsync, List<String> recovered) throws IOException {
    try (DataDirectory data = DataDirectory.open(directory)) {
      Disk disk = new Disk(data, StorageLimits.of(1 << 30, 1L << 40));
      JournalFiles files = new JournalFiles(disk, new Random()::nextLong);
      JournalRecovery.End end =
          JournalRecovery.replay(data.journal(), 1, frame -> recovered.add(text(frame)));
      return new JournalWriter(
          disk, files, end == null ? files.create(1, false) : end, fsync, 1 << 20);
    }
  }

  /** Opens the journal, appends the frames, and returns those that it held before. */
  private List<String> reopen(long fullFileBytes, String... frames) throws IOException {
    List<String> recovered = new ArrayList<>();
    try (JournalWriter journal = open(Fsync.ALWAYS, recovered)) {
      for (String frame : frames) {
        assertThat(journal.write(bytes(frame))).isTrue();
        if (frame.length() >= fullFileBytes) {
          assertThat(journal.roll(true)).isTrue();
        }
      }
      journal.finish();
    }
    return recovered;
  }

  private static ByteReader bytes(String frame) {
    return new ByteReader(frame.getBytes(ISO_8859_1), 0, frame.length());
  }

  private static String text(ByteReader frame) {
    return new String(frame.array(), frame.position(), frame.remaining(), ISO_8859_1);
  }

  private List<Path> files() throws IOException {
    return List.copyOf(JournalFiles.list(directory.resolve("journal")).values());
  }

  /** Writes two frames, and returns the file up to the end of its end mark. */
  private byte[] twoFrames() throws IOException {
    reopen(ONE_FILE, "first", "second");
    return Arrays.copyOf(Files.readAllBytes(files().get(0)), END + FrameHeader.BYTES);
  }

  @Test
  void framesOfAnySizeComeBackInOrderAcrossFilesAndRestarts() throws IOException {
    String large = "L".repeat(2_700_000);
    assertThat(reopen(100, "a", large, "b")).isEmpty();
    assertThat(reopen(100, "c".repeat(200), "d")).containsExactly("a", large, "b");

    assertThat(reopen(100)).containsExactly("a", large, "b", "c".repeat(200), "d");
    assertThat(files()).hasSize(3);
  }

  /** No crash short of a power cut shows a missing sync, so this asks the JVM what it called. */
  @Test
  void everyFrameIsSyncedAfterItIsWritten() throws IOException {
    reopen(ONE_FILE);
    Path dump = directory.resolve("calls.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileWrite").withoutThreshold();
      recording.enable("jdk.FileForce").withoutThreshold();
      recording.start();
      reopen(ONE_FILE, "s".repeat(70_000), "L".repeat(100_000));
      recording.dump(dump);
    }

    List<String> calls =
        RecordingFile.readAllEvents(dump).stream()
            .filter(event -> String.valueOf(event.getString("path")).endsWith(".journal"))
            .sorted(Comparator.comparing(RecordedEvent::getStartTime))
            .map(e -> e.hasField("bytesWritten") ? "write " + e.getLong("bytesWritten") : "sync")
            .toList();
    assertThat(calls)
        .containsSequence("write 73728", "sync")
        .containsSequence("write 102400", "sync");
  }

  @Test
  void framesComeBackWhereverTheyEndInABlockOrTheBuffer() throws IOException {
    List<String> written = new ArrayList<>();
    Random random = new Random(1);
    long end = FileHeader.BYTES;
    for (int past = -FrameHeader.BYTES - 1; past <= FrameHeader.BYTES + 1; past++) {
      int unit = past % 7 == 0 ? 1 << 20 : 4096;
      int size = (int) (unit + past - end % 4096 + 4096L * random.nextInt(2)) - FrameHeader.BYTES;
      String[] frames = {
        ("" + (char) ('A' + written.size())).repeat(size <= 0 ? size + 4096 : size), "tail"
      };
      end += frames[0].length() + frames[1].length() + 2L * FrameHeader.BYTES;

      assertThat(reopen(ONE_FILE, frames).equals(written)).as("before %d", past).isTrue();
      written.addAll(List.of(frames));
    }
    assertThat(reopen(ONE_FILE).equals(written)).isTrue();
  }

  @Test
  void theLastFrameIsVouchedForWhileTheBrokerIsStillRunning(@TempDir Path crashed)
      throws Exception {
    try (TestBroker broker = new TestBroker(directory);
        RespSocket redis = broker.resp()) {
      redis.call("XADD s 1-1 f v");
      Path file = files().get(0);

      Eventually.eventually(
          () ->
              assertThatThrownBy(
                      () -> {
                        byte[] damaged = Files.readAllBytes(file);
                        damaged[FileHeader.BYTES + FrameHeader.BYTES] ^= 1;
                        Files.write(crashed.resolve(file.getFileName()), damaged);
                        JournalRecovery.replay(crashed, 1, frame -> {});
                      })
                  .hasMessageContaining("had been synced"));
    }
  }

  @Test
  void underEverysecAFrameIsDamagedOnlyOnceALaterOneSaysThatItWasSynced() throws IOException {
    for (boolean synced : new boolean[] {false, true}) {
      try (JournalWriter journal = open(Fsync.EVERYSEC, new ArrayList<>())) {
        journal.write(bytes("first"));
        journal.write(bytes("second"));
        if (synced) {
          journal.sync();
        }
        journal.write(bytes("third"));
      }
      byte[] file = Files.readAllBytes(files().get(0));
      file[END - 1] ^= 1;
      Files.write(files().get(0), file);

      if (synced) {
        assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("frame 2 had been synced");
      } else {
        assertThat(reopen(ONE_FILE)).containsExactly("first");
      }
      Files.delete(files().get(0));
    }
  }

  @Test
  void whatARecycledFileHeldBeforeNeverComesBack() throws IOException {
    Path journal = directory.resolve("journal");
    reopen(10_000, "old".repeat(3000), "stale", "x".repeat(10_000));
    Files.copy(files().get(0), journal.resolve("spare"));
    long spareBytes = Files.size(journal.resolve("spare"));

    reopen(4, "last", "new");

    assertThat(Files.size(files().get(2))).isEqualTo(spareBytes);
    assertThat(reopen(ONE_FILE)).hasSize(5).endsWith("last", "new");
  }

  @Test
  void aWriteTornAtAnyByteIsDroppedAndWritingGoesOn() throws IOException {
    byte[] whole = twoFrames();
    for (int kept = SECOND_FRAME; kept < END; kept++) {
      for (int fileBytes : new int[] {kept, 4096}) {
        Files.write(files().get(0), Arrays.copyOf(Arrays.copyOf(whole, kept), fileBytes));

        assertThat(reopen(ONE_FILE, "next")).as("cut at %d", kept).containsExactly("first");
        assertThat(reopen(ONE_FILE)).containsExactly("first", "next");
      }
    }
  }

  @Test
  void aWriteWhoseHeaderNeverReachedTheDiskIsDropped() throws IOException {
    byte[] torn = Arrays.copyOf(twoFrames(), END);
    Arrays.fill(torn, SECOND_FRAME, SECOND_FRAME + FrameHeader.BYTES, (byte) 0);
    Files.write(files().get(0), torn);

    assertThat(reopen(ONE_FILE)).containsExactly("first");
  }

  @Test
  void aFlipOfAnySyncedByteIsReportedWithItsPlaceAndTheFileIsLeftAlone() throws IOException {
    byte[] whole = twoFrames();
    Path file = files().get(0);
    for (int offset = 0; offset < END; offset++) {
      byte[] damaged = whole.clone();
      damaged[offset] ^= 0x10;
      Files.write(file, damaged);
      int start =
          offset < FileHeader.BYTES ? 0 : offset < SECOND_FRAME ? FileHeader.BYTES : SECOND_FRAME;

      assertThatThrownBy(() -> reopen(ONE_FILE))
          .as("flip at %d", offset)
          .isInstanceOf(StorageException.class)
          .hasMessageContaining(file + " is damaged at offset " + start + ":");
      assertThat(file).hasBinaryContent(damaged);
    }
  }

  @Test
  void damageIsFoundHoweverFarAwayTheNextHeaderLies() throws IOException {
    int boundary = FileWindow.WINDOW_BYTES - 2 * FrameHeader.BYTES;
    for (int size = boundary - 2; size < boundary + 2 * FrameHeader.BYTES; size += 3) {
      reopen(ONE_FILE, "x".repeat(size));
      byte[] damaged = Files.readAllBytes(files().get(0));
      damaged[FileHeader.BYTES] ^= 1;
      Files.write(files().get(0), damaged);

      assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("had been synced");
      Files.delete(files().get(0));
    }
  }

  @Test
  void aMessageThatImitatesAFrameCannotMakeATornWriteLookLikeDamage() throws IOException {
    ByteBuffer imitation =
        ByteBuffer.allocate(FrameHeader.BYTES).put(FrameHeader.endMark(0, 3).encode(0));
    reopen(ONE_FILE, "first", new String(imitation.array(), ISO_8859_1) + "rest");
    byte[] whole = Files.readAllBytes(files().get(0));
    Files.write(files().get(0), Arrays.copyOf(whole, SECOND_FRAME + 2 * FrameHeader.BYTES + 1));

    assertThat(reopen(ONE_FILE)).containsExactly("first");
  }

  @Test
  void aMissingFileIsNeverSkipped() throws IOException {
    reopen(1, "a", "b", "c");
    Files.delete(files().get(3));
    assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("frame 4 is missing");

    Files.delete(files().get(1));
    assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("frame 2 should come next");

    Files.delete(files().get(0));
    assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("frame 1 should come next");
  }

  @Test
  void aWriteThatFailsOnADiskWithRoomIsAnError() throws IOException {
    JournalWriter journal = open(Fsync.ALWAYS, new ArrayList<>());
    journal.close();

    assertThatThrownBy(() -> journal.write(bytes("a"))).isInstanceOf(IOException.class);
  }

  @Test
  void theDataDirectoryIsPrivateAndHasOneOwnerAtATime() throws IOException {
    Path data = directory.resolve("new/data");
    try (DataDirectory open = DataDirectory.open(data)) {
      assertThat(Files.getPosixFilePermissions(open.journal()))
          .allMatch(permission -> permission.name().startsWith("OWNER"));
      assertThatThrownBy(() -> DataDirectory.open(data)).hasMessageContaining("in use");
    }
    DataDirectory.open(data).close();
  }
}
