package io.sluice.broker.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.sluice.broker.importing.ImportReport.Status;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.protocol.Limits;
import io.sluice.v1.ChangeCopyRequest;
import io.sluice.v1.CopiedCounters;
import io.sluice.v1.CopiedEntry;
import io.sluice.v1.CopiedGroup;
import io.sluice.v1.CopiedItems;
import io.sluice.v1.CopiedPending;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an import refuses to touch, and what it reports. A second broker stands in for Redis. */
class ImportSafetyTest extends ImportFixture {
  @Override
  int startSource() {
    return closeLater(new TestBroker(directory.resolve("source"))).ports().resp();
  }

  private Object state(String key) {
    return sluice.call("XINFO", "STREAM", key, "FULL", "COUNT", 0);
  }

  private void assertRefused(String key, String words) {
    Object before = state(key);
    assertOutcome(key, Status.FAILED, words);
    assertThat(state(key)).isEqualTo(before);
  }

  @Test
  void aTopicOfSluicesOwnStaysAsItIsAndTheOthersAreCopied() {
    List.of("empty", "other", "own", "wide").forEach(this::fill);
    sluice.line("XADD own 1-0 n 1");
    try (Admin admin = Admin.connect(broker.url())) {
      admin.createTopic("empty").join();
      admin.createTopic("wide", 2).join();
    }
    assertRefused("own", "not made by an import");
    assertRefused("empty", "not made by an import");
    assertOutcome("wide", Status.FAILED, "partitions");
    RedisView.assertAgree(source, sluice, "other");
  }

  @Test
  void aCopyThatHasBeenUsedIsNeverRolledBack() {
    List<String> uses =
        List.of(
            "XADD %s * n 6",
            "XREADGROUP GROUP g ann COUNT 1 STREAMS %s >",
            "XREADGROUP GROUP g ann STREAMS %s 0",
            "XACK %s g 1-0",
            "XCLAIM %s g ann 0 1-0 JUSTID",
            "XDEL %s 4-0",
            "XTRIM %s MAXLEN 1",
            "XGROUP CREATE %s new 0",
            "XGROUP DESTROY %s g",
            "XGROUP SETID %s g 0",
            "EXPIRE %s 999");
    String[] keys = IntStream.range(0, uses.size()).mapToObj(i -> "s" + i).toArray(String[]::new);
    List.of(keys).forEach(this::fill);
    importEqual(keys);
    for (int i = 0; i < keys.length; i++) {
      sluice.line(uses.get(i).formatted(keys[i]));
      source.call("XADD", keys[i], "9-0", "n", 9);
    }
    restartBroker();
    for (String key : keys) {
      pattern = key;
      assertRefused(key, "used or changed since");
    }
  }

  @Test
  void aSealedCopyOutlivesWhatBecomesOfTheSource() {
    fill("s");
    seal = true;
    importEqual("s");
    restartBroker();
    seal = false;
    importEqual("s");
    source.line("XTRIM s MAXLEN 0");
    assertRefused("s", "sealed");
    origin = "127.0.0.1:" + sourcePort + "/0 (sealed)";
    assertRefused("s", "cannot end in");
    assertThat(sluice.line("XLEN s")).isEqualTo(5L);
  }

  @Test
  void nothingIsSealedUnlessAllIsEqual() {
    List.of("s", "t").forEach(this::fill);
    seal = true;
    beforeTheVerdict("XADD t 6-0 n 6");
    assertOutcome("t", Status.MOVED_ON, "entries");
    source.line("XADD s 6-0 n 6");
    importEqual("s", "t");
  }

  @Test
  void sealingThatStoppedHalfwayIsFinishedByTheNextRun() {
    List.of("s", "t").forEach(this::fill);
    seal = true;
    pattern = "s";
    importEqual("s");
    pattern = "*";
    importEqual("s", "t");
    source.line("XACK t g 1-0");
    assertRefused("t", "sealed");
  }

  @Test
  void aQuickRunComparesTheFirstAndLastEntriesAndAdmitsTheRest() {
    fill("s");
    quick = true;
    assertThat(runImport().streams().get(0).detail()).isEmpty();
    for (int changed : List.of(1, 5, 3)) {
      source.line("DEL s");
      for (int i = 1; i <= 5; i++) {
        source.call("XADD", "s", i + "-0", "n", i == changed ? "other" : i);
      }
      if (changed == 3) {
        assertOutcome("s", Status.EQUAL, "only the first and last");
        quick = false;
      }
      assertRefused("s", "entry " + changed + "-0 has other fields");
    }
  }

  @Test
  void aWorkerThatMovesOverTooEarlyStopsTheImport() {
    fill("s");
    importEqual("s");
    source.line("XADD s 6-0 n 6");
    upon("Copying entries", () -> sluice.line("XACK s g 1-0"));
    assertOutcome("s", Status.FAILED, "used or changed since");
    assertThat(sluice.list("XPENDING", "s", "g").get(0)).isEqualTo(1L);
  }

  @Test
  void lookingAtACopyAndRestartingLeaveItACopy() {
    fill("s");
    importEqual("s");
    sluice.line("XREAD STREAMS s 0");
    sluice.line("COPY s trial");
    sluice.line("XREADGROUP GROUP g ann STREAMS trial >");
    restartBroker();
    source.line("XADD s 6-0 n 6");
    importEqual("s");
  }

  @Test
  void aCopyFromElsewhereIsRefused() {
    fill("s");
    importEqual("s");
    source.line("SELECT 3");
    fill("s");
    assertThat(runImport("redis://127.0.0.1:" + sourcePort + "/3").streams().get(0).detail())
        .contains("is a copy from 127.0.0.1:" + sourcePort + "/0");
  }

  @Test
  void aStreamThatWasMadeAgainDoesNotReplaceItsCopy() {
    fill("s");
    importEqual("s");
    source.line("DEL s");
    assertOutcome("s", Status.GONE, "no longer has");
    pattern = "t*";
    importEqual();
    pattern = "s*";

    source.line("XADD s 1-0 n other");
    assertRefused("s", "last ID is below");
    for (int i = 2; i <= 5; i++) {
      source.call("XADD", "s", i + "-0", "n", i);
    }
    assertRefused("s", "entry 1-0 has other fields");

    source.line("DEL s");
    for (int i = 0; i < 9; i++) {
      source.line("XADD s * n new");
    }
    assertRefused("s", "too few entries");
  }

  @Test
  void aStreamThatGoesWhileItIsReadDoesNotEmptyItsCopy() {
    fill("s");
    importEqual("s");
    upon("Copying entries", () -> source.line("DEL s"));
    assertOutcome("s", Status.MOVED_ON, "deleted");
    assertThat(sluice.line("XLEN s")).isEqualTo(5L);
  }

  @Test
  void aCopyThatGoesDuringARunIsMadeAgainByTheNext() {
    fill("s");
    importEqual("s");
    upon("Copying groups", () -> sluice.line("DEL s"));
    assertOutcome("s", Status.MOVED_ON, "The copy expired");
    importEqual("s");
  }

  @Test
  void anyChangeAtTheSourceBeforeTheVerdictIsReported() {
    fill("s");
    Map<String, String> changes = new LinkedHashMap<>();
    changes.put("XADD s 6-0 n 6", "entries");
    changes.put("XDEL s 4-0", "entries");
    changes.put("EXPIRE s 999", "expiry");
    changes.put("XGROUP CREATECONSUMER s g bob", "consumers");
    changes.put("XACK s g 1-0", "pending");
    changes.put("XREADGROUP GROUP g ann COUNT 1 STREAMS s >", "groups");
    changes.put("XNACK s g FAIL IDS 1 2-0", "pending");
    changes.forEach(
        (change, part) -> {
          beforeTheVerdict(change);
          assertOutcome("s", Status.MOVED_ON, part);
          progress = text -> {};
          importEqual("s");
        });
    upon("Copying entries", () -> source.line("XADD late * n 1"));
    assertOutcome("late", Status.MOVED_ON, "new");
  }

  private void beforeTheVerdict(String change) {
    AtomicInteger scans = new AtomicInteger();
    progress =
        text -> {
          if (text.get().startsWith("Looking") && scans.incrementAndGet() == 2) {
            source.line(change);
          }
        };
  }

  @Test
  void verificationFindsAnEntryThatDiffers() {
    fill("s");
    upon(
        "Verifying entries",
        () -> {
          source.line("DEL s");
          source.line("XADD s 3-0 n other");
        });
    assertOutcome("s", Status.FAILED, "Verification failed: entry 3-0");
  }

  @Test
  void theLargestEntriesAndTheHighestIdAreCopied() {
    String value = "v".repeat(Limits.MAX_MESSAGE_BYTES);
    source.line("XADD s 1-0 n 1");
    source.call("XADD", "s", "2-0", "value", value);
    source.call("XADD", "s", "3-0", "value", value);
    source.call("XADD", "s", EntryId.MAX, "n", 1);
    source.line("XGROUP CREATE s g 0");
    source.line("XREADGROUP GROUP g ann COUNT 2 STREAMS s >");
    source.call("XCLAIM", "s", "g", "bob", 0, EntryId.MAX, "FORCE");
    importEqual("s");
    importEqual("s");
  }

  @Test
  void aBadChangeIsRefusedWhole() {
    fill("s");
    importEqual("s");
    Object before = state("s");
    CopiedEntry good = entry(7, "n", "7");
    CopiedPending.Builder pending = CopiedPending.newBuilder().setId(good.getId());
    List<ChangeCopyRequest.Builder> requests =
        List.of(
            ChangeCopyRequest.newBuilder(),
            put(CopiedItems.newBuilder()),
            put(CopiedItems.newBuilder().addEntries(good).addEntries(entry(6, "n", "6"))),
            put(CopiedItems.newBuilder().addEntries(good).addEntries(entry(8, "odd"))),
            put(
                CopiedItems.newBuilder()
                    .addEntries(good)
                    .addEntries(entry(8, "n", "v".repeat(3_200_000)))),
            put(CopiedItems.newBuilder().addEntries(good).addPending(pending)),
            put(
                CopiedItems.newBuilder()
                    .addPending(pending)
                    .addPending(pending.clone().setDeliveries(-1))),
            put(
                CopiedItems.newBuilder()
                    .addPending(pending.clone().setConsumer(ByteString.copyFrom(new byte[1025])))),
            put(CopiedItems.newBuilder().addGroups(CopiedGroup.newBuilder().setEntriesRead(-2))),
            ChangeCopyRequest.newBuilder()
                .setCounters(CopiedCounters.newBuilder().setExpiresAtMs(1)));
    try (Target target = Target.builder(broker.url()).connect()) {
      for (ChangeCopyRequest.Builder request : requests) {
        request.setTopic(ByteString.copyFromUtf8("s")).setOrigin("127.0.0.1:" + sourcePort + "/0");
        assertThatThrownBy(() -> Target.await(target.change(request.build())))
            .isInstanceOfSatisfying(
                SluiceException.class,
                refusal ->
                    assertThat(refusal.reason())
                        .isIn(Reason.INVALID_REQUEST, Reason.MESSAGE_TOO_LARGE));
      }
    }
    assertThat(state("s")).isEqualTo(before);
    importEqual("s");
  }

  private static ChangeCopyRequest.Builder put(CopiedItems.Builder items) {
    return ChangeCopyRequest.newBuilder().setGroup(ByteString.copyFromUtf8("g")).setPut(items);
  }

  private static CopiedEntry entry(long ms, String... fields) {
    return CopiedEntry.newBuilder()
        .setId(Ids.toWire(new EntryId(ms, 0)))
        .addAllFields(Arrays.stream(fields).map(ByteString::copyFromUtf8).toList())
        .build();
  }
}
