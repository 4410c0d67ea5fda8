package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.RespSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RespParserTest {
  private static final String AWKWARD_BYTES = "\r\n*$-0\0\u00ff a";

  private final RespParser parser = new RespParser();

  private static void feed(RespParser target, String bytes) {
    target.feed(bytes.getBytes(ISO_8859_1), bytes.length());
  }

  private static List<List<String>> take(RespParser source, int most) {
    List<List<String>> commands = new ArrayList<>();
    while (commands.size() < most && source.next()) {
      Arguments args = source.arguments();
      List<String> command = new ArrayList<>();
      for (int i = 0; i < args.count(); i++) {
        command.add(new String(args.bytes(), args.offset(i), args.length(i), ISO_8859_1));
      }
      commands.add(command);
    }
    return commands;
  }

  @Property(tries = 300)
  void anyBytesCutAnywhereAndTakenAtAnyPaceGiveTheSameCommands(@ForAll long seed) {
    Random random = new Random(seed);
    List<List<String>> sent = new ArrayList<>();
    StringBuilder wire = new StringBuilder();
    for (int commands = 1 + random.nextInt(20); commands > 0; commands--) {
      String[] command = new String[1 + random.nextInt(12)];
      for (int i = 0; i < command.length; i++) {
        StringBuilder argument = new StringBuilder();
        random
            .ints(random.nextInt(30), 0, AWKWARD_BYTES.length())
            .forEach(pick -> argument.append(AWKWARD_BYTES.charAt(pick)));
        command[i] = argument.toString();
      }
      sent.add(List.of(command));
      wire.append(RespSocket.encode(command));
    }

    RespParser fresh = new RespParser();
    List<List<String>> parsed = new ArrayList<>();
    int longestRead = 1 << random.nextInt(10);
    for (int at = 0, end; at < wire.length(); at = end) {
      end = Math.min(wire.length(), at + 1 + random.nextInt(longestRead));
      feed(fresh, wire.substring(at, end));
      parsed.addAll(take(fresh, random.nextInt(4)));
    }
    parsed.addAll(take(fresh, Integer.MAX_VALUE));
    assertThat(parsed).isEqualTo(sent);
    assertThat(fresh.bufferedBytes()).isZero();
  }

  @Test
  void emptyArraysArePassedOver() {
    feed(parser, "*0\r\n*-1\r\n*1\r\n$4\r\nPING\r\n");
    assertThat(take(parser, 9)).containsExactly(List.of("PING"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*x\r\n",
        "*\r\n",
        "*1\rx",
        "*1048577\r\n",
        "*0000000000000000000",
        "*1\r\n:1\r\n",
        "*1\r\n$-1\r\n",
        "*1\r\n$33554432\r\n",
        "*1\r\n$999999999999999999\r\n",
        "*1\r\n$1\r\nab\r\n"
      })
  void whatIsNotRespIsRefusedAtOnce(String input) {
    feed(parser, input);
    assertThatThrownBy(parser::next).hasMessageStartingWith("ERR Protocol error: ");
  }
}
