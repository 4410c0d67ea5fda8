package io.sluice.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ReplyScannerTest {
  private final PayloadPool payloads = new PayloadPool(100);
  private final EntryFormat format = new EntryFormat(payloads);
  private final Arrivals arrivals = new Arrivals(payloads, 500);
  private final RespBuffer ids = new RespBuffer();
  private final ReplyScanner in = new ReplyScanner();

  @Test
  void finishesEachCheckAtItsLastByte() throws IOException {
    byte[] head = bytes("*1\r\n*2\r\n");
    trickle(head, () -> in.expect(head));
    trickle(bytes("$16\r\n1700000000000-42\r\n"), in::id);
    trickle(bytes(entry("5-7", 0)), this::scanEntry);
    trickle(head, () -> in.expect(head));
    arrivals.requireNoFault();
    assertThat(ids.toBytes()).isEqualTo(bytes("$3\r\n5-7\r\n"));
  }

  @Test
  void keepsWhatFollowsAReplyForTheNextCheck() throws IOException {
    receive(":3\r\n$3\r\n1-1\r\n$3\r\n1-");
    assertThat(in.expect(bytes(":3\r\n"))).isTrue();
    assertThat(in.id()).isTrue();
    assertThat(in.id()).isFalse();
    receive("2\r\n+OK\r\n");
    assertThat(in.id()).isTrue();
    assertThatThrownBy(in::requireNothingMore)
        .hasMessage("Expected nothing more but the server sent '+OK'.");
  }

  @Test
  void comparesAReplyLargerThanItsBufferToTheEnd() throws IOException {
    String chunk = "x".repeat(5000);
    byte[] expected = bytes(chunk.repeat(100) + "\r\n:1\r\n");
    for (int i = 0; i < 100; i++) {
      receive(chunk);
      assertThat(in.expect(expected)).isFalse();
    }
    receive("\r\n:2\r\n");
    assertThatThrownBy(() -> in.expect(expected))
        .hasMessage("Expected ':1' but the server sent ':2'.");
  }

  @ParameterizedTest
  @CsvSource({"*999", "*10000", "*-1", "-NOGROUP No such key"})
  void refusesAnotherCountOrAnError(String line) throws IOException {
    receive("*1\r\n" + line + "\r\n");
    assertThatThrownBy(() -> in.expect(bytes("*1\r\n*1000\r\n")))
        .hasMessage("Expected '*1000' but the server sent '%s'.", line);
  }

  @Test
  void quotesAnErrorInPlaceOfAnId() throws IOException {
    receive("-OOM command not allowed\r\n$3\r\n1-1\r\n");
    assertThatThrownBy(in::id)
        .hasMessage("Expected a stream ID but the server sent '-OOM command not allowed'.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$-1|",
        ":1|",
        "$|",
        "$0||",
        "$42|",
        "$3|123|",
        "$3|-12|",
        "$3|12-|",
        "$3|1-x|",
        "$4|1--2|",
        "$3|1-23|"
      })
  void refusesWhatIsNotAnId(String reply) throws IOException {
    receive(reply.replace("|", "\r\n"));
    assertThatThrownBy(in::id).isInstanceOf(BenchFailure.class);
  }

  @ParameterizedTest
  @CsvSource({"$100, $101", "$1|v, $1|w", "1-1|*2, 1-1|*4", "*2|$3, *3|$3"})
  void refusesAnEntryOfAnotherShape(String right, String wrong) throws IOException {
    receive(entry("1-1", 0).replace(right.replace("|", "\r\n"), wrong.replace("|", "\r\n")));
    assertThatThrownBy(this::scanEntry).isInstanceOf(BenchFailure.class);
  }

  @Test
  void passesValuesOnToBeChecked() throws IOException {
    receive(entry("1-1", 7) + entry("1-2", 7));
    assertThat(scanEntry()).isTrue();
    assertThat(scanEntry()).isTrue();
    assertThatThrownBy(arrivals::requireNoFault).hasMessage("Message 7 arrived twice.");
  }

  @Test
  void allocatesNothing() throws IOException {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocatedBytes = 0;
    for (int sequence = 0; sequence < 500; sequence++) {
      receive("$3\r\n1-1\r\n" + entry("1-1", sequence));
      ids.clear();
      long before = threads.getCurrentThreadAllocatedBytes();
      boolean scanned = in.id() && scanEntry();
      allocatedBytes = threads.getCurrentThreadAllocatedBytes() - before;
      assertThat(scanned).isTrue();
    }
    assertThat(allocatedBytes).as("once the JVM has linked the calls").isZero();
  }

  @Test
  void failsAtTheEndOfTheStream() {
    assertThatThrownBy(() -> receive("")).hasMessage("The server closed a connection.");
  }

  private void trickle(byte[] reply, BooleanSupplier check) throws IOException {
    for (int i = 0; i < reply.length; i++) {
      assertThat(check.getAsBoolean()).as("after %d bytes", i).isFalse();
      receive(Arrays.copyOfRange(reply, i, i + 1));
    }
    assertThat(check.getAsBoolean()).isTrue();
    in.requireNothingMore();
  }

  private boolean scanEntry() {
    return in.entry(format, arrivals, ids);
  }

  private String entry(String id, int sequence) {
    return "*2\r\n$%d\r\n%s\r\n*2\r\n$1\r\nv\r\n$100\r\n%s\r\n"
        .formatted(id.length(), id, new String(payloads.payload(sequence), ISO_8859_1));
  }

  private void receive(String reply) throws IOException {
    receive(bytes(reply));
  }

  private void receive(byte[] reply) throws IOException {
    in.readFrom(Channels.newChannel(new ByteArrayInputStream(reply)));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
