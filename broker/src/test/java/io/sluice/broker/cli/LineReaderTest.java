package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.sluice.protocol.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LineReaderTest {
  private static final String MARK = "\u00ef\u00bb\u00bf";

  private static List<String> lines(String bytes, boolean raw) throws IOException {
    LineReader reader =
        new LineReader(
            new ByteArrayInputStream(bytes.getBytes(ISO_8859_1)),
            raw ? LineReader.Kind.RAW : LineReader.Kind.TEXT);
    List<String> lines = new ArrayList<>();
    for (byte[] line; (line = reader.next()) != null; ) {
      lines.add(new String(line, ISO_8859_1));
    }
    return lines;
  }

  @Test
  void emptyLinesCountAndTheLastNeedsNoEnding() throws IOException {
    assertThat(lines("a\n\n \u00ff\0\nb", false)).containsExactly("a", "", " \u00ff\0", "b");
    assertThat(lines("\n", false)).containsExactly("");
    assertThat(lines("", false)).isEmpty();
  }

  @Test
  void aFileSavedOnWindowsGivesTheSameLines() throws IOException {
    assertThat(lines(MARK + "a\r\n\r\n50%\r99%\r\n", false)).containsExactly("a", "", "50%\r99%");
    assertThat(lines(MARK, false)).isEmpty();
  }

  @Test
  void utf16IsRefusedUnlessRaw() throws IOException {
    String utf16 = "\u00ff\u00fea\0";

    assertThatIOException().isThrownBy(() -> lines(utf16, false)).withMessageContaining("UTF-16");
    assertThat(lines(utf16, true)).containsExactly(utf16);
  }

  @Test
  void rawKeepsEveryByte() throws IOException {
    assertThat(lines(MARK + "a\r\n\r", true)).containsExactly(MARK + "a\r", "\r");
  }

  @Test
  void aLineMayBeAsLongAsAMessageAndNoLonger() throws IOException {
    String longest = "x".repeat(Limits.MAX_MESSAGE_BYTES);
    assertThat(lines(MARK + longest + "\r\n", false)).containsExactly(longest);
    assertThatIOException()
        .isThrownBy(() -> lines("a\n" + longest + "x\n", false))
        .withMessageStartingWith("Line 2 is over");
  }
}
