package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.consumer.Message;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Writes a line to standard output for each message that {@code sluice consume} takes. */
final class MessageLines {
  private enum Field {
    ID,
    KEY,
    ATTEMPT,
    FAILURES,
    HEADERS
  }

  // System.out would swallow a failed write, and the messages would be acked unseen.
  private final OutputStream out =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 64 << 10);

  private final List<Field> fields;

  MessageLines(List<String> shown) {
    this.fields = shown.stream().map(MessageLines::fieldOf).toList();
  }

  private static Field fieldOf(String name) {
    return Arrays.stream(Field.values())
        .filter(field -> field.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "--show " + name + " is not id, key, attempt, failures or headers."));
  }

  /** A value alone keeps its bytes. In columns it is escaped, so that it cannot forge others. */
  void print(List<Message> messages) throws IOException {
    for (Message message : messages) {
      out.write(
          fields.isEmpty()
              ? message.value()
              : columns(message).add(Printable.of(message.value())).toString().getBytes(UTF_8));
      out.write('\n');
    }
    out.flush();
  }

  /** Prints what became of a message that a command handled, if any field is to be shown. */
  synchronized void printOutcome(Message message, String outcome) throws IOException {
    if (!fields.isEmpty()) {
      out.write(
          (columns(message).add(Printable.of(message.value())).add(outcome) + "\n")
              .getBytes(UTF_8));
      out.flush();
    }
  }

  private StringJoiner columns(Message message) {
    StringJoiner columns = new StringJoiner("\t");
    for (Field field : fields) {
      columns.add(
          switch (field) {
            case ID -> message.id().toString();
            case KEY -> Printable.of(Objects.requireNonNullElse(message.key(), new byte[0]));
            case ATTEMPT -> Long.toString(message.attempt());
            case FAILURES -> Long.toString(message.failures());
            case HEADERS ->
                message.headers().stream()
                    .map(HeaderOption::format)
                    .collect(Collectors.joining(","));
          });
    }
    return columns;
  }
}
