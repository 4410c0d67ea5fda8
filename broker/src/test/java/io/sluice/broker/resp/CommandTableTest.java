package io.sluice.broker.resp;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.CommandInfo;

/** The table against the docs, and against what Redis says of the same commands. */
class CommandTableTest extends RespFixture {
  private Jedis sluice;

  @BeforeEach
  void connectLibrary() {
    sluice = closeLater(new Jedis("127.0.0.1", broker.ports().resp()));
  }

  @Test
  void theDocsNameEveryCommand() throws IOException {
    String page = Files.readString(Path.of("../docs/redis.md"));
    Set<String> named =
        Pattern.compile("[A-Z]+")
            .matcher(page)
            .results()
            .map(word -> word.group().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());

    assertThat(sluice.commandList())
        .hasSizeGreaterThan(80)
        .allSatisfy(name -> assertThat(named).contains(name.split("\\|", -1)));
  }

  @Test
  void everyCommandHasDocsAndIsCounted() {
    assertThat(sluice.commandDocs())
        .hasSize((int) sluice.commandCount())
        .allSatisfy((name, docs) -> assertThat(docs.getSummary()).endsWith("."));
    assertThat(run("COMMAND DOCS xrange nosuch"))
        .isEqualTo(
            "['xrange' ['summary' 'Reads entries, oldest first.' 'group' 'stream' 'arguments'"
                + " [['name' 'key' 'type' 'key'] ['name' 'start' 'type' 'string'] ['name' 'end' 'type' 'string']"
                + " ['name' 'count' 'type' 'string' 'token' 'COUNT' 'flags' [+optional]]]]]");
  }

  @Test
  @Tag("external")
  void aritiesFlagsAndKeysAreThoseOfRedis() throws IOException, InterruptedException {
    Jedis redis = closeLater(new Jedis("127.0.0.1", closeLater(new RedisServer(directory)).port()));
    for (String name : sluice.commandList()) {
      assertThat(facts(sluice, name)).as(name).isEqualTo(facts(redis, name));
    }
  }

  private static List<Object> facts(Jedis server, String name) {
    CommandInfo info = server.commandInfo(name).get(name);
    return List.of(
        info.getArity(),
        info.getFlags(),
        info.getFirstKey(),
        info.getLastKey(),
        info.getStep(),
        info.getAclCategories());
  }
}
