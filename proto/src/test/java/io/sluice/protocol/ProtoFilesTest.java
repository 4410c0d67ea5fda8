package io.sluice.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.sluice.v1.BrokerProto;
import io.sluice.v1.Message;
import io.sluice.v1.StoredMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProtoFilesTest {
  private static final Pattern DECLARATION =
      Pattern.compile("\\s*((message|enum|service|rpc|oneof) .*|[^/]+ = \\d+;)");

  private static List<String> allLines() throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of("src/main/protobuf/sluice/v1"))) {
      for (Path file : files.toList()) {
        lines.addAll(Files.readAllLines(file));
      }
    }
    return lines;
  }

  /** Generators copy comments as they are: into Python's docstrings, and into block comments. */
  @Test
  void noCommentCanBreakGeneratedCode() throws IOException {
    assertThat(allLines())
        .noneMatch(line -> Stream.of("\\", "\"\"\"", "*/").anyMatch(line::contains));
  }

  @Test
  void everyDeclarationHasAComment() throws IOException {
    List<String> lines = allLines();
    List<String> linesAbove = new ArrayList<>();
    for (int i = 1; i < lines.size(); i++) {
      if (DECLARATION.matcher(lines.get(i)).matches()) {
        linesAbove.add(lines.get(i - 1).strip() + " above " + lines.get(i));
      }
    }
    assertThat(linesAbove).hasSizeGreaterThan(100).allMatch(line -> line.startsWith("// "));
  }

  @Test
  void everyReplyHasItsMessagesUnderOneTag() {
    assertThat(BrokerProto.getDescriptor().getMessageTypes())
        .flatMap(type -> type.getFields())
        .filteredOn(field -> field.getType() == FieldDescriptor.Type.MESSAGE)
        .filteredOn(field -> field.getMessageType().equals(StoredMessage.getDescriptor()))
        .map(FieldDescriptor::getNumber)
        .containsOnly(Tags.REPLY_MESSAGE >> 3);
  }

  @Test
  void aStoredMessageNumbersItsFieldsAsAMessageDoes() {
    assertThat(Stream.of("key", "value", "headers").map(Message.getDescriptor()::findFieldByName))
        .allSatisfy(
            field ->
                assertThat(
                        StoredMessage.getDescriptor().findFieldByName(field.getName()).getNumber())
                    .isEqualTo(field.getNumber()));
  }
}
