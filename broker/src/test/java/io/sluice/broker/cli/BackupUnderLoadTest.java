package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Eventually;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BackupUnderLoadTest extends ScratchFixture {
  private static final int KEPT = 300;
  private static final int BATCH = 20;

  private final AtomicLong confirmed = new AtomicLong();
  private final AtomicBoolean stopped = new AtomicBoolean();

  private static String valueOf(long number) {
    return "<" + number + ">" + "x".repeat(10_000);
  }

  /** Keeps two topics in step, of which one is trimmed all the time. */
  private void write(RespSocket resp) {
    for (long next = 1; !stopped.get(); ) {
      resp.call("MULTI");
      for (int i = 0; i < BATCH; i++, next++) {
        resp.callWith("XADD", "trimmed", "MAXLEN", "" + KEPT, next + "-0", "v", valueOf(next));
        resp.callWith("XADD", "whole", next + "-0", "v", "");
      }
      assertThat(resp.call("EXEC")).contains((next - 1) + "-0");
      confirmed.set(next - 1);
    }
  }

  @Test
  void eachCopyIsOfOneMomentAfterItsCommandBegan() {
    TestBroker broker = closeLater(TestBroker.cold(directory.resolve("data"), 64 << 10));
    RespSocket writer = closeLater(broker.resp());
    CompletableFuture<Void> writing = CompletableFuture.runAsync(() -> write(writer));
    long[] confirmedBefore = new long[3];
    try {
      Eventually.eventually(() -> assertThat(confirmed).hasValueGreaterThan(KEPT));
      for (int i = 0; i < confirmedBefore.length; i++) {
        confirmedBefore[i] = confirmed.get();
        String copy = directory.resolve("copy" + i).toString();
        assertThat(Main.commandLine().execute("backup", copy, "--server", broker.url())).isZero();
      }
    } finally {
      stopped.set(true);
      writing.join();
    }
    assertThat(confirmed).hasValueGreaterThan(confirmedBefore[0]);
    for (int i = 0; i < confirmedBefore.length; i++) {
      verify(directory.resolve("copy" + i), confirmedBefore[i]);
    }
  }

  private static void verify(Path copy, long confirmedBefore) {
    try (TestBroker restored = new TestBroker(copy);
        RespSocket resp = restored.resp()) {
      long count = Long.parseLong(resp.call("XLEN whole").replaceAll("\\D", ""));
      assertThat(count).isGreaterThanOrEqualTo(confirmedBefore);
      assertThat(count % BATCH).isZero();
      assertThat(
              Pattern.compile("<\\d+>x+")
                  .matcher(resp.call("XRANGE trimmed - +"))
                  .results()
                  .map(MatchResult::group))
          .containsExactlyElementsOf(
              LongStream.rangeClosed(count - KEPT + 1, count)
                  .mapToObj(BackupUnderLoadTest::valueOf)
                  .toList());
    }
  }
}
