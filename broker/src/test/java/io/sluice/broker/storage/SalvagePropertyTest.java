package io.sluice.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.engine.SteppedBroker;
import io.sluice.broker.storage.CheckReport.Loss;
import io.sluice.broker.stream.StreamKey;
import io.sluice.broker.testing.ScratchFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Damages random files of random directories. {@code -Dsalvage.seeds=N} runs more seeds. */
class SalvagePropertyTest extends ScratchFixture {
  private static final int DAMAGES_PER_SEED = 8;

  private final DataCheck check = new DataCheck(SteppedBroker.LIMITS, (activity, done, all) -> {});

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("salvage.seeds", 10));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void damageIsReportedAndTheRestIsSaved(long seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Path original = directory.resolve("original");
    RandomHistory history = new RandomHistory(original, random);
    assertThat(check.check(original).losses()).isEmpty();
    for (int round = 0; round < DAMAGES_PER_SEED; round++) {
      Path damaged = directory.resolve("damaged" + round);
      DataFiles.copy(original, damaged);
      Harm harm = round % 4 == 3 ? flipInEveryFile(damaged, random) : harm(damaged, random);
      try {
        verify(history, damaged, directory.resolve("salvaged" + round), harm);
      } catch (AssertionError | IOException | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ", " + harm + ": " + e, e);
      }
    }
  }

  /**
   * @param looksTorn the last journal file was cut short, which is what a crash does too
   */
  private record Harm(Path file, String how, boolean looksTorn) {}

  private static Harm flipInEveryFile(Path directory, Random random) throws IOException {
    for (Path file : DataFiles.list(directory)) {
      DataFiles.flip(file, offsetIn(Files.readAllBytes(file), random), random.nextInt(Byte.SIZE));
    }
    return new Harm(directory, "flipped in every file", false);
  }

  private static int offsetIn(byte[] bytes, Random random) {
    int offset = random.nextInt(random.nextInt(8) == 0 ? FileHeader.BYTES : bytes.length);
    for (int tries = 0; tries < 20 && offset >= FileHeader.BYTES && bytes[offset] == 0; tries++) {
      offset = random.nextInt(bytes.length); // Most zeros are padding.
    }
    return offset;
  }

  private static Harm harm(Path directory, Random random) throws IOException {
    Path place =
        directory.resolve(List.of("checkpoint", "journal", "segments").get(random.nextInt(3)));
    List<Path> files = DataFiles.list(Files.exists(place) ? place : directory);
    Path file = files.get(random.nextInt(files.size()));
    byte[] bytes = Files.readAllBytes(file);
    int offset = offsetIn(bytes, random);
    int choice = random.nextInt(6);
    if (choice == 0 && DataFiles.list(directory).size() > 1) {
      Files.delete(file);
      return new Harm(file, "deleted", false);
    }
    if (choice == 1) {
      Files.write(file, Arrays.copyOf(bytes, offset));
      return new Harm(
          file,
          "cut at " + offset,
          offset >= FileHeader.BYTES && file.toString().endsWith(".journal"));
    }
    DataFiles.flip(file, offset, random.nextInt(Byte.SIZE));
    return new Harm(file, "flipped at " + offset, false);
  }

  private void verify(RandomHistory history, Path damaged, Path target, Harm harm)
      throws IOException {
    Map<Path, ByteBuffer> before = DataFiles.read(damaged);
    CheckReport report = check.check(damaged);
    assertThat(check.salvage(damaged, target)).isEqualTo(report);
    assertThat(DataFiles.read(damaged)).isEqualTo(before);
    assertThat(check.check(target).losses()).isEmpty();

    Contents saved = Contents.of(target);
    Contents original = history.last();
    if (report.isClean()) {
      assertThat(saved).isEqualTo(Contents.of(damaged));
      assertThat(saved).isIn(harm.looksTorn() ? history.states : List.of(original));
      return;
    }
    assertThat(report.losses().keySet())
        .extracting(Damage::file)
        .anyMatch(file -> file.startsWith(expectedFile(harm, damaged)));
    assertThat(report.messages())
        .isEqualTo(
            saved.topics().values().stream().mapToLong(topic -> topic.entries().size()).sum());
    for (Contents.Topic topic : saved.topics().values()) {
      topic
          .entries()
          .forEach((id, value) -> assertThat(history.published.get(value)).isEqualTo(id));
    }
    original.topics().forEach((key, topic) -> verifyTopic(key, topic, saved, report));
  }

  /** A directory without its first journal file looks like one without its checkpoint. */
  private static Path expectedFile(Harm harm, Path directory) {
    boolean firstJournal = harm.file().endsWith(JournalFiles.nameOf(JournalFiles.FIRST_SEQUENCE));
    return firstJournal && Files.notExists(harm.file())
        ? directory.resolve("checkpoint")
        : harm.file();
  }

  private static void verifyTopic(
      StreamKey key, Contents.Topic was, Contents saved, CheckReport report) {
    boolean onlyBlocksAreLost = report.cautions().isEmpty();
    Contents.Topic now = saved.topics().get(key);
    if (now == null) {
      assertThat(onlyBlocksAreLost).as("%s is gone without a caution", key).isFalse();
      return;
    }
    List<Loss> losses =
        report.losses().values().stream()
            .flatMap(List::stream)
            .filter(loss -> loss.topic().equals(key))
            .toList();
    was.entries()
        .forEach(
            (id, value) -> {
              if (!value.equals(now.entries().get(id))) {
                assertThat(losses)
                    .as("the losses that should cover %s in %s", id, key)
                    .anyMatch(loss -> !loss.from().isAfter(id) && !id.isAfter(loss.to()));
              }
            });
    was.groups()
        .forEach(
            (name, before) -> {
              Contents.Reader after = now.groups().get(name);
              if (after != null) {
                assertThat(was.entries().keySet().stream().filter(before::stillGets))
                    .as("what group %s of %s had not acked", name, key)
                    .allMatch(after::stillGets);
                assertThat(after.pending()).noneMatch(id -> id.isAfter(now.lastId()));
              }
            });
    if (onlyBlocksAreLost) {
      assertThat(was.entries().entrySet()).containsAll(now.entries().entrySet());
      assertThat(now.groups()).isEqualTo(was.groups());
      assertThat(now.lastId()).isEqualTo(was.lastId());
      for (Loss loss : losses) {
        int gone = was.entries().subMap(loss.from(), true, loss.to(), true).size();
        loss.count().ifPresent(count -> assertThat(count).isEqualTo(gone));
      }
    }
  }
}
