package io.sluice.broker.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.testing.Eventually;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileJournalTest {
  private static final long ONE_FILE = 1 << 30;
  private static final int SECOND_FRAME = FileHeader.BYTES + FrameHeader.BYTES + "first".length();
  private static final int END = SECOND_FRAME + FrameHeader.BYTES + "second".length();

  private static final Loop CALLING_THREAD =
      new Loop() {
        @Override
        public long nowMs() {
          return 0;
        }

        @Override
        public void execute(Runnable task) {
          task.run();
        }

        @Override
        public void afterNextPoll(Runnable task) {
          throw new UnsupportedOperationException();
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
          throw new UnsupportedOperationException();
        }
      };

  @TempDir Path directory;

  /** Opens the journal, appends the frames, and returns those that it held before. */
  private List<String> reopen(long fullFileBytes, String... frames) throws IOException {
    List<String> recovered = new ArrayList<>();
    try (FileJournal journal = new FileJournal(directory, CALLING_THREAD, fullFileBytes)) {
      journal.recover(
          frame ->
              recovered.add(
                  new String(frame.array(), frame.position(), frame.remaining(), ISO_8859_1)));
      for (String frame : frames) {
        CompletableFuture<Void> committed = new CompletableFuture<>();
        journal.append(
            new ByteReader(frame.getBytes(ISO_8859_1), 0, frame.length()),
            () -> committed.complete(null),
            committed::completeExceptionally);
        committed.join();
      }
    }
    return recovered;
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> listing = Files.list(directory)) {
      return listing.sorted().toList();
    }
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
  void theLastFrameIsVouchedForWhileTheJournalIsStillOpen(@TempDir Path crashed)
      throws IOException {
    try (FileJournal journal = new FileJournal(directory, CALLING_THREAD, ONE_FILE)) {
      journal.recover(frame -> {});
      journal.append(new ByteReader(new byte[5], 0, 5), () -> {}, failure -> {});
      Path file = files().get(0);

      Eventually.eventually(
          () ->
              assertThatThrownBy(
                      () -> {
                        byte[] damaged = Files.readAllBytes(file);
                        damaged[SECOND_FRAME - 1] ^= 1;
                        Files.write(crashed.resolve(file.getFileName()), damaged);
                        JournalRecovery.replay(crashed, frame -> {});
                      })
                  .hasMessageContaining("had been synced"));
    }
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
    int boundary = JournalFileReader.WINDOW_BYTES - 2 * FrameHeader.BYTES;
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
    ByteBuffer imitation = ByteBuffer.allocate(FrameHeader.BYTES);
    FrameHeader.endMark(3).writeTo(imitation, 0);
    reopen(ONE_FILE, "first", new String(imitation.array(), ISO_8859_1) + "rest");
    byte[] whole = Files.readAllBytes(files().get(0));
    Files.write(files().get(0), Arrays.copyOf(whole, SECOND_FRAME + 2 * FrameHeader.BYTES + 1));

    assertThat(reopen(ONE_FILE)).containsExactly("first");
  }

  @Test
  void aMissingFileIsNeverSkipped() throws IOException {
    reopen(FileHeader.BYTES + 1, "a", "b", "c", "d");
    Files.delete(files().get(3));
    assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("frame 4 is missing");

    Files.delete(files().get(1));
    assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("frame 2 should come next");

    Files.delete(files().get(0));
    assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("frame 1 should come next");
  }

  @Test
  void aNewerFormatIsRefusedByName() throws IOException {
    ByteBuffer file = ByteBuffer.wrap(twoFrames()).putInt(8, 2);
    file.putInt(FileHeader.BYTES - 4, Checksums.of(file.array(), 0, FileHeader.BYTES - 4));
    Files.write(files().get(0), file.array());

    assertThatThrownBy(() -> reopen(ONE_FILE)).hasMessageContaining("has format version 2");
  }

  @Test
  void aWriteThatFailsIsReportedAndNotCommitted() throws IOException {
    FileJournal journal = new FileJournal(directory, CALLING_THREAD, ONE_FILE);
    journal.recover(frame -> {});
    journal.close();
    List<Object> results = new ArrayList<>();

    journal.append(new ByteReader(new byte[1], 0, 1), () -> results.add("committed"), results::add);
    assertThat(results).singleElement().isInstanceOf(IOException.class);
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
