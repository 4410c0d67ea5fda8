package io.sluice.broker.resp;

import static io.sluice.broker.testing.Eventually.pause;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** What the Redis commands leave behind is still there after a restart. */
class RestartTest extends RespFixture {
  @Test
  void keysStayWhereTheyWereMovedCopiedOrFlushed() {
    run("XADD a 1-1 f v", "XGROUP CREATE a g 0", "XREADGROUP GROUP g c STREAMS a >");
    run("RENAME a b", "COPY b c DB 3", "COPY b c DB 4", "XACK b g 1-1", "SELECT 4", "FLUSHDB");

    restart();
    assertThat(run("KEYS *")).isEqualTo("['b']");
    assertThat(run("XPENDING b g")).startsWith("[:0");
    assertThat(run("SELECT 3", "XPENDING c g")).isEqualTo("[:1 '1-1' '1-1' [['c' '1']]]");
    assertThat(run("SELECT 4", "DBSIZE")).isEqualTo(":0");
  }

  @Test
  void anExpiryGoesOnAndOneThatWasRemovedInTimeStaysRemoved() {
    run("XADD brief 1-1 f v", "XADD kept 1-1 f v", "XADD later 1-1 f v");
    run("MULTI", "PEXPIRE brief 200", "PEXPIRE kept 1", "PERSIST kept", "EXEC");
    run("XADD kept 2-1 f v", "PEXPIREAT later 9000000000000");

    broker.stop();
    pause(250);
    broker.start();
    connect();
    assertThat(run("EXISTS brief")).isEqualTo(":0");
    assertThat(run("XLEN kept")).isEqualTo(":2");
    assertThat(run("PEXPIRETIME later")).isEqualTo(":9000000000000");
  }

  @Test
  void aRetriedAddIsStillRecognised() {
    run("XADD s 1-1 f v", "XCFGSET s IDMP-DURATION 900 IDMP-MAXSIZE 2");
    String pushedOut = run("XADD s IDMP p 1 * f v");
    String named = run("XADD s IDMP p 2 * f v");
    String hashed = run("XADD s IDMPAUTO p * a 1 b 2");

    restart();
    assertThat(run("XADD s IDMP p 2 * f other")).isEqualTo(named);
    assertThat(run("XADD s IDMPAUTO p * b 2 a 1")).isEqualTo(hashed);
    assertThat(run("XADD s IDMP p 1 * f v")).isNotEqualTo(pushedOut);
    assertThat(run("XINFO STREAM s")).contains("'idmp-duration' :900", "'iids-duplicates' :2");
  }

  @Test
  void theStoredNameOfAnIdmpautoEntryIsTheDocumentedHash() {
    String hash =
        new String(HexFormat.of().parseHex("2ce456bab69b7373473eee412e2007ae"), ISO_8859_1);
    String id = run("XADD s IDMPAUTO p * b  a 2 a 1");

    assertThat(client.callWith("XADD", "s", "IDMP", "p", hash, "*", "f", "v")).isEqualTo(id);
  }

  @Test
  void anEntryDeletedWithItsReferencesStaysOutOfEveryGroup() {
    run("XADD s 1-1 f v", "XADD s 1-2 f v", "XGROUP CREATE s g 0", "XGROUP CREATE s h 0");
    run("XREADGROUP GROUP g c STREAMS s >", "XREADGROUP GROUP h c STREAMS s >");
    run("XDELEX s DELREF IDS 1 1-1");

    restart();
    assertThat(run("XPENDING s g")).isEqualTo(run("XPENDING s h")).startsWith("[:1 '1-2'");
  }

  @Test
  void nackedEntriesKeepTheirOrder() {
    run("XADD s 1-1 f v", "XADD s 1-2 f v", "XADD s 1-3 f v", "XGROUP CREATE s g 0");
    run("XREADGROUP GROUP g c STREAMS s >", "XNACK s g FAIL IDS 2 1-3 1-1");

    restart();
    assertThat(run("XREADGROUP GROUP g d CLAIM 0 STREAMS s >"))
        .containsSubsequence("'1-3'", "'1-1'", "'1-2'");
  }
}
