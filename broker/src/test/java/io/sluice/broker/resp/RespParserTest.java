package io.sluice.broker.resp;

import static io.sluice.broker.resp.Parsed.ALL;
import static io.sluice.broker.resp.Parsed.COMPLETE;
import static io.sluice.broker.resp.Parsed.HTTP;
import static io.sluice.broker.resp.Parsed.IDLE_BYTES;
import static io.sluice.broker.resp.Parsed.MAX_ARGUMENTS;
import static io.sluice.broker.resp.Parsed.MAX_COMMAND_BYTES;
import static io.sluice.broker.resp.Parsed.UNFINISHED;
import static io.sluice.broker.resp.Parsed.UNTOUCHED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.sluice.broker.testing.RespSocket;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RespParserTest {
  private static final String PROTOCOL_ERROR = "ERR Protocol error: ";
  private static final String PING = RespSocket.encode("PING");

  private final RespParser parser = new RespParser(MAX_COMMAND_BYTES);

  @Property(tries = 500)
  void validInputGivesItsCommandsHoweverItIsSplit(@ForAll long seed) {
    Random random = new Random(seed);
    RandomInput.Script script = new RandomInput(random).valid();
    checkEverySplit(script.input(), new Parsed(script.commands(), COMPLETE), random);
  }

  @Property(tries = 500)
  void damagedInputEndsTheSameHoweverItIsSplit(@ForAll long seed) {
    Random random = new Random(seed);
    String input = new RandomInput(random).damaged();
    checkEverySplit(input, Parsed.whole(input), random);
  }

  @Test
  void damagedInputReachesEveryEndingThatShortInputCan() {
    RandomInput draw = new RandomInput(new Random(1));
    assertThat(Stream.generate(() -> Parsed.whole(draw.damaged()).ending()).limit(2000).distinct())
        .contains(
            COMPLETE,
            UNFINISHED,
            HTTP,
            PROTOCOL_ERROR + "invalid multibulk length",
            PROTOCOL_ERROR + "invalid bulk length",
            PROTOCOL_ERROR + "expected '$', got '*'",
            PROTOCOL_ERROR + "a bulk string is longer than its stated length",
            PROTOCOL_ERROR + "unbalanced quotes in request");
  }

  @Test
  void emptyArraysAndBlankLinesArePassedOver() {
    checkEverySplit("*0\r\n*-1\r\n\r\n \t\n" + PING, oneCommand(List.of("PING")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*x",
        "*\r\n",
        "*1\rx",
        "*+1\r\n",
        "*01\r\n",
        "*-0\r\n",
        "*0000000000000000000",
        "*1\r\n:",
        "*1\r\n$-1\r\n",
        "*1\r\n$00\r\n",
        "*1\r\n$999999999999999999\r\n",
        "*1\r\n$1\r\nab\r"
      })
  void whatIsNotRespIsRefusedAtOnce(String input) {
    assertThat(Parsed.whole(input).ending()).startsWith(PROTOCOL_ERROR);
    checkEverySplit(input, Parsed.whole(input));
  }

  /** Each is a line, and then the words that Redis 8.8 makes of it. */
  static Stream<List<String>> inlineExamples() {
    return Stream.of(
        List.of(" a \t b\rc ", "a", "b", "c"),
        List.of("\"\" ''", "", ""),
        List.of("a\"b c\"", "ab c"),
        List.of("a\\ b", "a\\", "b"),
        List.of("\"\\n\\r\\t\\b\\a\\\\\\\"\"", "\n\r\t\b\007\\\""),
        List.of("\"\\v\\f\\0\\q\"", "vf0q"),
        List.of("\"\\x41\\xfF\\x00\"", "A\u00ff\0"),
        List.of("\"\\x4g\" \"\\X41\" \"\\x4\"", "x4g", "X41", "x4"),
        List.of("'a\\'b' 'a\\\\b' '\\n' '\"'", "a'b", "a\\\\b", "\\n", "\""),
        List.of("\u00a0a\u0085b \034", "\u00a0a\u0085b", "\034"),
        List.of("\013a \fb \f", "a", "b"),
        List.of("a\013b c\f", "a\013b", "c\f"),
        List.of("\"a\"\013b 'c'\fd", "a", "b", "c", "d"),
        List.of(" *1", "*1"));
  }

  @ParameterizedTest
  @MethodSource("inlineExamples")
  void aLineIsSplitAsRedisSplitsIt(List<String> example) {
    Parsed expected = oneCommand(example.subList(1, example.size()));
    checkEverySplit(example.get(0) + "\r\n", expected);
    checkEverySplit(example.get(0) + "\n", expected);
  }

  /** Redis never finds the end of such a line, and stops answering. */
  @Test
  void aZeroByteInALineIsAnOrdinaryByte() {
    checkEverySplit("a\0b\r\n", oneCommand(List.of("a\0b")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"\"a", "'a", "a\"", "\"a\"b", "\"a\"\"b\"", "\"a\\", "'a\\\\'", "'a\"\n'"})
  void unbalancedQuotesAreRefused(String line) {
    Parsed refused = new Parsed(List.of(), PROTOCOL_ERROR + "unbalanced quotes in request");
    checkEverySplit(line + "\r\n", refused);
    checkEverySplit(line + "\n", refused);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET / HTTP/1.1\r\nHost: a\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 6\r\n\r\n",
        "PUT /it's HTTP/1.0\n\n",
        "OPTIONS * HTTP/1.1\r\n\r\n",
        "CONNECT a:443 HTTP/1.1\r\n\r\n",
        "DEL orders HTTP/1.1\r\n\r\n",
        "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        "post /\r\n",
        "host: a\r\n"
      })
  void nothingInAnHttpRequestComesOutAsACommand(String head) {
    checkEverySplit(head + "PING\r\n" + PING, new Parsed(List.of(), HTTP));
  }

  @Test
  void aCommandMayMentionHttp() {
    checkEverySplit("ECHO \"a HTTP/1.1\"\r\n", oneCommand(List.of("ECHO", "a HTTP/1.1")));
    checkEverySplit(RespSocket.encode("ECHO", "POST /"), oneCommand(List.of("ECHO", "POST /")));
  }

  @Test
  void theMostArgumentsAreTaken() {
    feed("*" + MAX_ARGUMENTS + "\r\n" + "$0\r\n\r\n".repeat(MAX_ARGUMENTS));
    assertThat(parser.next()).isTrue();
    assertThat(parser.arguments().count()).isEqualTo(MAX_ARGUMENTS);
  }

  @Test
  void oneArgumentTooManyIsRefusedAtTheHeader() {
    feed("*" + (MAX_ARGUMENTS + 1) + "\r\n");
    assertThatThrownBy(parser::next).hasMessageEndingWith("at most 1048576 arguments");
  }

  @Test
  void theLargestCommandIsTakenAfterOthers() {
    String head = headOfCommandOf(MAX_COMMAND_BYTES);
    feed(PING + head + "x".repeat(MAX_COMMAND_BYTES - head.length() - 2) + "\r\n");
    assertThat(parser.next()).isTrue();
    assertThat(parser.next()).isTrue();
    assertThat(parser.bufferedBytes()).isZero();
  }

  @Test
  void oneByteTooManyIsRefusedAtTheLengthThatShowsIt() {
    feed(headOfCommandOf(MAX_COMMAND_BYTES + 1));
    assertThatThrownBy(parser::next).hasMessageEndingWith("at most 33554432 bytes");
  }

  @Test
  void aLengthPrefixReservesNothing() {
    for (String prefix :
        List.of("*" + MAX_ARGUMENTS + "\r\n", headOfCommandOf(MAX_COMMAND_BYTES))) {
      parser.discard();
      feed(prefix);
      assertThat(parser.next()).isFalse();
      parser.keepRest();
      feed("$");
      assertThat(parser.next()).isFalse();
      parser.keepRest();
      assertThat(parser.memoryBytes()).isLessThan(IDLE_BYTES);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000, ALL})
  void aLineIsRefusedAtItsFirstByteTooMany(int pieceBytes) {
    String longest = "x".repeat(InlineCommand.MAX_BYTES);
    assertThat(Parsed.inPieces("\n" + longest + "\n", () -> pieceBytes, () -> ALL))
        .isEqualTo(oneCommand(List.of(longest)));
    for (String excess : List.of("x", "x\n")) {
      assertThat(Parsed.inPieces(longest + excess, () -> pieceBytes, () -> ALL))
          .isEqualTo(new Parsed(List.of(), PROTOCOL_ERROR + "too big inline request"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "P", "*", "*2\r\n$1\r\na\r\n"})
  void aLargeCommandIsLetGoWhateverFollowsIt(String unfinished) {
    feed(RespSocket.encode("ECHO", "x".repeat(1 << 20)) + unfinished);
    parser.keepRest();
    assertThat(parser.next()).isTrue();
    assertThat(parser.next()).isFalse();
    parser.keepRest();
    assertThat(parser.memoryBytes() + parser.arguments().bytes().length).isLessThan(IDLE_BYTES);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1 << 19})
  void copyingIsLinearWhenALargeCommandComesInSmallPieces(int arguments) {
    String argument = "x".repeat((30 << 20) / arguments - 8);
    byte[] command =
        RespSocket.encode(Stream.generate(() -> argument).limit(arguments).toArray(String[]::new))
            .getBytes(ISO_8859_1);
    byte[] lent = new byte[512];
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    for (int fed = 0; fed < command.length; ) {
      int length = Math.min(lent.length, command.length - fed);
      System.arraycopy(command, fed, lent, 0, length);
      parser.feed(lent, length);
      fed += length;
      boolean whole = parser.next();
      parser.keepRest();
      // Checking as it goes spares a quadratic parser hours. AssertJ would allocate here.
      long allocated = threads.getCurrentThreadAllocatedBytes() - before;
      if (whole != (fed == command.length) || allocated > (1 << 20) + 6L * fed) {
        throw new AssertionError(allocated + " bytes allocated for " + fed + "; whole: " + whole);
      }
    }

    assertThat(threads.getCurrentThreadAllocatedBytes() - before)
        .as("bytes allocated, which shows that the JVM counts them")
        .isGreaterThan(command.length);
  }

  private void feed(String bytes) {
    parser.feed(bytes.getBytes(ISO_8859_1), bytes.length());
  }

  /** Returns a command of this size, of eight digits, up to where its last value begins. */
  private static String headOfCommandOf(int totalBytes) {
    String start = "*2\r\n$4\r\nECHO\r\n$";
    return start + (totalBytes - start.length() - "12345678\r\n\r\n".length()) + "\r\n";
  }

  private static Parsed oneCommand(List<String> words) {
    return new Parsed(List.of(words), COMPLETE);
  }

  private static void checkEverySplit(String input, Parsed expected) {
    checkEverySplit(input, expected, new Random(1));
  }

  private static void checkEverySplit(String input, Parsed expected, Random random) {
    assertThat(Parsed.whole(input)).as("whole").isEqualTo(expected);
    assertThat(Parsed.inPieces(input, () -> 1, () -> ALL)).as("byte by byte").isEqualTo(expected);
    for (int cut = 1; cut < input.length(); cut++) {
      assertThat(Parsed.inPieces(input, IntStream.of(cut, ALL).iterator()::nextInt, () -> ALL))
          .as("cut at %d", cut)
          .isEqualTo(expected);
    }
    for (int trial = 0; trial < 20; trial++) {
      int longest = 2 << random.nextInt(8);
      int fastest = 1 + random.nextInt(4);
      assertThat(
              Parsed.inPieces(
                  input,
                  () -> 1 + random.nextInt(longest),
                  () -> random.nextInt(UNTOUCHED, fastest + 1)))
          .as("random split %d", trial)
          .isEqualTo(expected);
    }
  }
}
