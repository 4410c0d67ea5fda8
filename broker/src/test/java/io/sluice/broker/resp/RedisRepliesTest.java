package io.sluice.broker.resp;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RedisServer;
import io.sluice.broker.testing.RespSocket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sends the same commands, well and badly formed, to Sluice and to Redis. */
@Tag("external")
class RedisRepliesTest extends BrokerFixture {
  private static final int SEEDS = Integer.getInteger("seeds", 100);
  private static final int COMMANDS_PER_SEED = 300;

  /** A capitalised word with a question mark stands for a random argument of that kind. */
  private static final List<String> FORMS =
      List.of(
          "XADD Key? Next? f v",
          "XADD Key? Next? f v g w",
          "XADD Key? Next? f v",
          "XADD Key? Id? f v",
          "XADD Key? NOMKSTREAM Next? f v",
          "XADD Key? MAXLEN Count? Next? f v",
          "XADD Key? DELREF MINID = Id? Next? f v",
          "XADD Key? ACKED MAXLEN ~ Count? LIMIT Count? Next? f v",
          "XLEN Key?",
          "XRANGE Key? Bound? Bound?",
          "XRANGE Key? - + COUNT Count?",
          "XGROUP CREATE Key? Group? Id?",
          "XGROUP CREATE Key? Group? $ MKSTREAM",
          "XGROUP CREATE Key? Group? 0 MKSTREAM ENTRIESREAD Count?",
          "XREADGROUP GROUP Group? Consumer? COUNT Count? STREAMS Key? >",
          "XREADGROUP GROUP Group? Consumer? NOACK COUNT 1 STREAMS Key? Key? > >",
          "XREADGROUP COUNT Count? GROUP Group? Consumer? STREAMS Key? Key? Id? >",
          "XACK Key? Group? Id? Id? Id?",
          "XPENDING Key? Group?",
          "XPENDING Key? Group? Bound? Bound? Count?",
          "XPENDING Key? Group? IDLE 0 - + Count? Consumer?",
          "PING",
          "PING v");

  private static final List<String> ODD_WORDS =
      List.of(
          "",
          "x",
          "-",
          "+",
          "$",
          "(",
          "-1",
          "0-0",
          "1-",
          "1-2-3",
          "01",
          "1.5",
          "~",
          "(0-0",
          "18446744073709551616",
          "COUNT",
          "MAXLEN",
          "LIMIT",
          "STREAMS",
          "GROUP",
          "IDLE",
          "KEEPREF");

  private Random random;
  private int seed;
  private int clock;

  @Test
  void everyReplyIsTheSame() throws IOException, InterruptedException {
    RedisServer server = closeLater(new RedisServer(directory));
    RespSocket redis = closeLater(new RespSocket(server.port()));
    RespSocket sluice = closeLater(broker.resp());
    Set<String> kinds = new TreeSet<>();
    for (seed = 0; seed < SEEDS; seed++) {
      random = new Random(seed);
      clock = 1;
      for (int i = 0; i < COMMANDS_PER_SEED; i++) {
        String[] command = nextCommand();
        String expected = withoutIdleTimes(redis.callWith(command));
        assertThat(withoutIdleTimes(sluice.callWith(command)))
            .as("seed %d, command %d: %s", seed, i, List.of(command))
            .isEqualTo(expected);
        kinds.add(expected.startsWith("-") ? expected.substring(0, 16) : expected.substring(0, 1));
      }
    }
    assertThat(kinds).as("the kinds of reply that came up").hasSizeGreaterThan(15);
  }

  private static String withoutIdleTimes(String reply) {
    return reply.replaceAll("' :\\d+ :", "' :idle :");
  }

  private String[] nextCommand() {
    List<String> words = new ArrayList<>();
    for (String word : pick(FORMS).split(" ", -1)) {
      words.add(fill(word));
    }
    int fixed = words.get(0).equals("XGROUP") ? 2 : 1;
    if (words.size() > fixed && random.nextInt(4) == 0) {
      int place = fixed + random.nextInt(words.size() - fixed);
      switch (random.nextInt(3)) {
        case 0 -> words.remove(place);
        case 1 -> words.add(place + 1, pick(ODD_WORDS));
        default -> words.set(place, pick(ODD_WORDS));
      }
    }
    return words.toArray(String[]::new);
  }

  private String fill(String word) {
    return switch (word) {
      case "Key?" -> "s" + seed + pick(List.of("a", "a", "a", "b"));
      case "Group?" -> pick(List.of("g", "g", "h"));
      case "Consumer?" -> pick(List.of("c", "d"));
      case "Count?" -> pick(List.of("0", "1", "2", "5", "30", "100"));
      case "Next?" -> (clock += random.nextInt(2)) + "-*";
      case "Id?" -> random.nextInt(clock + 2) + pick(List.of("", "-0", "-1", "-2"));
      case "Bound?" -> pick(List.of("-", "+", fill("Id?"), fill("Id?"), "(" + fill("Id?")));
      default -> word;
    };
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
