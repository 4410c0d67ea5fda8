package io.sluice.broker.disk;

import static com.sun.nio.file.ExtendedOpenOption.DIRECT;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulatedDiskTest {
  private static final int SECTOR = 512;
  private static final int BLOCK = 4096;
  private static final int CAPACITY = 16 * BLOCK;
  private static final int CUTS = 1000;

  private final Random random = new Random(1);
  private final SimulatedDisk disk = new SimulatedDisk(random, CAPACITY);
  private final Path root = disk.root();
  private final Path file = root.resolve("f");

  @Test
  void pathsAndDirectoriesBehaveAsUsual() throws IOException {
    Path deep = root.resolve("a/b");
    assertThat(deep.resolve("../c").normalize().equals(deep.resolveSibling("c"))).isTrue();
    assertThat(root.relativize(deep).toAbsolutePath().compareTo(deep)).isZero();
    assertThat(deep.getParent() + " " + deep.getFileName()).isEqualTo("/a b");
    assertThat(root.equals(disk.afterKill().root())).isFalse();

    Files.createDirectories(deep, PosixFilePermissions.asFileAttribute(Set.of()));
    Path other = Files.write(deep.resolve("g"), sectors("a"));
    Files.write(file, sectors("bb"));
    assertThat(Files.isDirectory(deep) && Files.isRegularFile(other)).isTrue();
    assertThatThrownBy(() -> Files.delete(deep)).isInstanceOf(DirectoryNotEmptyException.class);
    assertThatThrownBy(() -> Files.move(file, other))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> Files.createFile(file)).isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> Files.createFile(root.resolve("x/y")))
        .isInstanceOf(NoSuchFileException.class);
    Files.move(file, other, ATOMIC_MOVE);
    assertThat(Files.exists(file) || Files.deleteIfExists(file)).isFalse();
    assertThat(describe(disk)).isEqualTo("/a/b/g=bb");
  }

  @Test
  void syncedDataAlwaysSurvives() throws IOException {
    save(file, "");
    byte[] expected = new byte[CAPACITY];
    int length = 0;
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      for (int step = 0; step < 3000; step++) {
        int offset = random.nextInt(3 * BLOCK);
        if (random.nextInt(4) == 0) {
          channel.truncate(offset);
          length = Math.min(length, offset);
          Arrays.fill(expected, length, CAPACITY, (byte) 0);
        } else {
          byte[] bytes = new byte[1 + random.nextInt(BLOCK)];
          random.nextBytes(bytes);
          int count = channel.write(ByteBuffer.wrap(bytes), offset);
          System.arraycopy(bytes, 0, expected, offset, count);
          length = Math.max(length, offset + count);
        }
        assertThat(Files.readAllBytes(file)).isEqualTo(Arrays.copyOf(expected, length));
        if (random.nextInt(4) == 0) {
          channel.force(false);
          assertThat(Files.readAllBytes(disk.afterPowerCut().root().resolve("f")))
              .isEqualTo(Arrays.copyOf(expected, length));
        }
      }
    }
  }

  @Test
  void unsyncedSectorsAreLostTornReorderedOrKept() throws IOException {
    save(file, "aaa");
    writeDirect(0, "bb000000");
    writeDirect(0, "cb000000");
    assertThat(outcomes(disk).stream().map(left -> left.substring(3, 5)).distinct())
        .containsExactlyInAnyOrder("aa", "ab", "ba", "bb", "ca", "cb");
  }

  @Test
  void aGrownRegionHoldsDataZerosOrGarbage() throws IOException {
    save(file, "a");
    Files.write(file, sectors("ab"), WRITE);
    assertThat(outcomes(disk)).containsExactlyInAnyOrder("/f=a", "/f=ab", "/f=a0", "/f=a?");
  }

  @Test
  void namesNeedASyncOfTheirDirectory() throws IOException {
    save(root.resolve("old"), "a");
    force(Files.write(file, sectors("b")));
    Files.delete(root.resolve("old"));
    assertThat(outcomes(disk)).containsExactlyInAnyOrder("", "/f=b", "/old=a", "/f=b /old=a");
    force(root);
    assertThat(outcomes(disk)).containsExactly("/f=b");
  }

  @Test
  void aRenameIsAtomic() throws IOException {
    Path directory = Files.createDirectory(root.resolve("d"));
    save(file, "a");
    save(directory.resolve("g"), "b");
    Files.move(file, directory.resolve("g"), ATOMIC_MOVE);
    assertThat(outcomes(disk)).containsExactlyInAnyOrder("/d/g=b /f=a", "/d/g=a");
    force(directory);
    assertThat(outcomes(disk)).containsExactly("/d/g=a");
  }

  @Test
  void aRenamedFileKeepsExactlyOneName() throws IOException {
    save(file, "a");
    Files.move(Files.move(file, root.resolve("g")), root.resolve("h"));
    Files.createFile(file);
    assertThat(outcomes(disk))
        .containsExactlyInAnyOrder("/f=a", "/g=a", "/h=a", "/f= /g=a", "/f= /h=a");
  }

  @Test
  void aKillKeepsWritesUnsyncedAndDropsLocks() throws IOException {
    save(file, "a");
    Files.write(file, sectors("b"), WRITE);
    try (FileChannel first = FileChannel.open(file, WRITE);
        FileChannel second = FileChannel.open(file, WRITE)) {
      assertThat(first.tryLock().isValid()).isTrue();
      assertThatThrownBy(second::tryLock).isInstanceOf(OverlappingFileLockException.class);
      SimulatedDisk killed = disk.afterKill();
      assertThat(killed.openChannels()).isZero();
      assertThat(describe(killed)).isEqualTo("/f=b");
      assertThat(outcomes(killed)).containsExactlyInAnyOrder("/f=a", "/f=b");
      try (FileChannel third = FileChannel.open(killed.root().resolve("f"), WRITE)) {
        assertThat(third.tryLock().isValid()).isTrue();
        third.force(true);
      }
      assertThat(outcomes(killed)).containsExactly("/f=b");
      assertThat(outcomes(disk)).contains("/f=a");
    }
  }

  @Test
  void aCrashCutsAWriteShortAndStopsAllButClose() throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
      disk.crashAfter(2);
      channel.force(true);
      assertThat(disk.hasCrashed()).isFalse();
      assertThatThrownBy(() -> channel.write(ByteBuffer.allocate(BLOCK)))
          .isInstanceOf(SimulatedDisk.Crash.class);
      assertThatThrownBy(channel::size).isInstanceOf(SimulatedDisk.Crash.class);
      assertThatThrownBy(() -> Files.exists(file)).isInstanceOf(SimulatedDisk.Crash.class);
    }
    assertThat(disk.hasCrashed()).isTrue();
    assertThat(disk.operations()).isEqualTo(3);
    assertThat(disk.openChannels()).isZero();
    assertThat(Files.size(disk.afterKill().root().resolve("f"))).isBetween(1L, BLOCK - 1L);
  }

  @Test
  void aFullDiskWritesWhatFitsAndAllowsOverwrites() throws IOException {
    disk.setForeignBytes(CAPACITY - 2 * BLOCK);
    FileStore store = Files.getFileStore(root);
    assertThat(List.of(store.getTotalSpace(), store.getUsableSpace(), store.getBlockSize()))
        .containsExactly((long) CAPACITY, 2L * BLOCK, (long) BLOCK);
    assertThatThrownBy(() -> Files.write(file, new byte[3 * BLOCK]))
        .hasMessage("No space left on device");
    assertThatThrownBy(() -> Files.createFile(root.resolve("g")))
        .hasMessage("No space left on device");
    disk.setForeignBytes(CAPACITY);
    writeDirect(BLOCK, "aaaaaaaa");
    assertThat(describe(disk)).isEqualTo("/f=00000000aaaaaaaa");
  }

  @Test
  void aDeletedFileLivesUntilItIsClosed() throws IOException {
    save(file, "a");
    try (FileChannel channel = FileChannel.open(file, READ)) {
      Files.delete(file);
      ByteBuffer first = ByteBuffer.allocate(1);
      channel.read(first, 0);
      assertThat(first.array()).containsExactly('a');
      assertThat(disk.usedBytes()).isEqualTo(BLOCK);
    }
    assertThat(disk.usedBytes()).isZero();
  }

  @Test
  void aFailedSyncLosesItsSectorsForGood() throws IOException {
    save(file, "aa");
    Files.write(file, sectors("bb"), WRITE);
    disk.failSyncAfter(2);
    force(root);
    assertThat(disk.hasFailedSync()).isFalse();
    assertThatThrownBy(() -> force(file)).isInstanceOf(IOException.class);
    assertThat(disk.hasFailedSync()).isTrue();
    Files.write(file, sectors("c"), WRITE);
    force(file);
    assertThat(describe(disk)).isEqualTo("/f=cb");
    assertThat(outcomes(disk)).containsExactly("/f=ca");
  }

  @Test
  void anIgnoredSyncSavesNothing() throws IOException {
    disk.ignoreSyncs(root::equals);
    save(file, "a");
    assertThat(outcomes(disk)).containsExactlyInAnyOrder("", "/f=a");
  }

  @Test
  void aFlippedBitIsVisibleAndDurable() throws IOException {
    save(file, "a");
    disk.flipBit(file, 7, 1);
    byte[] expected = sectors("a");
    expected[7] = 'c';
    assertThat(Files.readAllBytes(file)).isEqualTo(expected);
    assertThat(Files.readAllBytes(disk.afterPowerCut().root().resolve("f"))).isEqualTo(expected);
    assertThatThrownBy(() -> disk.flipBit(file, SECTOR, 0))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void directWritesMustBeAlignedAndCanBeRefused() throws IOException {
    save(file, "");
    assertThatThrownBy(() -> writeDirect(SECTOR, "aaaaaaaa")).hasMessageContaining("offset (512)");
    assertThatThrownBy(() -> writeDirect(0, "a")).hasMessageContaining("length (512)");
    disk.refuseDirect(true);
    assertThatThrownBy(() -> writeDirect(0, "aaaaaaaa")).isInstanceOf(FileSystemException.class);
    assertThat(Files.size(file)).isZero();
  }

  @Test
  void cachedTransfersAreSometimesShort() throws IOException {
    Set<Integer> written = new HashSet<>();
    Set<Integer> read = new HashSet<>();
    save(file, "a");
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      for (int i = 0; i < 200; i++) {
        written.add(channel.write(ByteBuffer.allocate(2), 0));
        read.add(channel.read(ByteBuffer.allocate(2), 0));
      }
    }
    assertThat(written).containsExactlyInAnyOrder(1, 2);
    assertThat(read).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void theSeedDecidesEverything() throws IOException {
    Set<String> listings = new HashSet<>();
    for (int seed = 0; seed < 200; seed++) {
      List<String> run = listAndCut(seed);
      assertThat(listAndCut(seed)).as("seed %d", seed).isEqualTo(run);
      listings.add(run.get(0));
    }
    assertThat(listings).hasSize(6);
  }

  private static List<String> listAndCut(int seed) throws IOException {
    SimulatedDisk seeded = new SimulatedDisk(new Random(seed), CAPACITY);
    for (String name : List.of("a", "b", "c")) {
      Files.write(seeded.root().resolve(name), sectors(name.repeat(4)));
    }
    try (Stream<Path> listing = Files.list(seeded.root())) {
      return List.of(listing.toList().toString(), describe(seeded.afterKill().afterPowerCut()));
    }
  }

  private static Set<String> outcomes(SimulatedDisk disk) throws IOException {
    Set<String> outcomes = new HashSet<>();
    for (int cut = 0; cut < CUTS; cut++) {
      outcomes.add(describe(disk.afterPowerCut()));
    }
    return outcomes;
  }

  /** Shows each sector as the letter that fills it, 0 for zeros, or ? for anything else. */
  private static String describe(SimulatedDisk disk) throws IOException {
    StringBuilder text = new StringBuilder();
    for (Path path : disk.files()) {
      text.append(' ').append(path).append('=');
      byte[] bytes = Files.readAllBytes(path);
      for (int at = 0; at < bytes.length; at += SECTOR) {
        String letter = bytes[at] == 0 ? "0" : String.valueOf((char) bytes[at]);
        boolean filled = Arrays.equals(Arrays.copyOfRange(bytes, at, at + SECTOR), sectors(letter));
        text.append(filled ? letter : "?");
      }
    }
    return text.toString().trim();
  }

  private static byte[] sectors(String letters) {
    byte[] bytes = new byte[letters.length() * SECTOR];
    for (int i = 0; i < bytes.length; i++) {
      char letter = letters.charAt(i / SECTOR);
      bytes[i] = (byte) (letter == '0' ? 0 : letter);
    }
    return bytes;
  }

  private void writeDirect(long offset, String letters) throws IOException {
    try (FileChannel channel = FileChannel.open(file, WRITE, DIRECT)) {
      channel.write(ByteBuffer.wrap(sectors(letters)), offset);
    }
  }

  private static void save(Path path, String letters) throws IOException {
    force(Files.write(path, sectors(letters)));
    force(path.getParent());
  }

  private static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(true);
    }
  }
}
