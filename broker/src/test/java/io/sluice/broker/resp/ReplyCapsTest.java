package io.sluice.broker.resp;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** MAXCOUNT and MAXSIZE, which are newer than the Redis that other tests compare with. */
class ReplyCapsTest extends RespFixture {
  private static final String A1 = "['a' [['1-1' ['f' 'v']]]]";

  @BeforeEach
  void fill() {
    for (String key : List.of("a", "b")) {
      run("XGROUP CREATE " + key + " g 0 MKSTREAM");
      run("XADD " + key + " 1-1 f v", "XADD " + key + " 1-2 f v", "XADD " + key + " 1-3 f v");
    }
  }

  @Test
  void maxCountCapsAllStreamsTogether() {
    assertThat(run("XREAD MAXCOUNT 1 STREAMS a b 0 0")).isEqualTo("[" + A1 + "]");
    assertThat(run("XREAD COUNT 2 MAXCOUNT 3 STREAMS a b 0 0"))
        .isEqualTo("[['a' [['1-1' ['f' 'v']] ['1-2' ['f' 'v']]]] ['b' [['1-1' ['f' 'v']]]]]");
  }

  @Test
  void whatACapLeavesOutIsNotDelivered() {
    run("XREADGROUP GROUP g c MAXCOUNT 4 STREAMS a b > >");
    assertThat(run("XPENDING b g")).startsWith("[:1 ");

    assertThat(run("XREADGROUP GROUP g d MAXSIZE 1 CLAIM 0 STREAMS a b > >"))
        .containsOnlyOnce("'1-");
    assertThat(run("XPENDING a g")).endsWith("[['c' '2'] ['d' '1']]]");
    assertThat(run("XPENDING b g")).isEqualTo("[:1 '1-1' '1-1' [['c' '1']]]");
  }

  @Test
  void maxSizeStillGivesOneEntry() {
    run("XADD big 1-1 f " + "x".repeat(1000), "XADD big 1-2 f " + "x".repeat(1000));

    assertThat(run("XREAD MAXSIZE 10 STREAMS big 0")).contains("'1-1'").doesNotContain("'1-2'");
    assertThat(run("XREAD MAXSIZE 2000 STREAMS big 0")).doesNotContain("'1-2'");
    assertThat(run("XREAD MAXSIZE 2200 STREAMS big 0")).contains("'1-2'");
  }

  @Test
  void aCappedHistoryReadNeverShowsAStreamAsFinished() {
    run("XREADGROUP GROUP g c STREAMS a b > >");
    assertThat(run("XREADGROUP GROUP g c MAXCOUNT 1 STREAMS a b 0 0")).isEqualTo("[" + A1 + "]");
  }

  @Test
  void aCapHoldsAfterAWait() {
    RespSocket reader = blocked("XREAD MAXCOUNT 1 BLOCK 0 STREAMS a b $ $");
    run("MULTI", "XADD a 2-1 f v", "XADD b 2-1 f v", "EXEC");
    assertThat(reader.read()).isEqualTo("[['a' [['2-1' ['f' 'v']]]]]");
  }

  @Test
  void capsThatMakeNoSenseAreRefused() {
    assertThat(client.call("XREAD COUNT 3 MAXCOUNT 2 STREAMS a 0"))
        .startsWith("-ERR MAXCOUNT must");
    assertThat(client.call("XREAD MAXCOUNT 0 STREAMS a 0")).startsWith("-ERR MAXCOUNT must");
    assertThat(client.call("XREAD MAXSIZE x STREAMS a 0")).startsWith("-ERR MAXSIZE must");
  }
}
