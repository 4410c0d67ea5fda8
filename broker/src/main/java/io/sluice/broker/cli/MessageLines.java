package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.consumer.Message;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Writes a line of text to standard output for each message. */
final class MessageLines implements Listing<Message> {
  private enum Field {
    ID,
    KEY,
    ATTEMPT,
    FAILURES,
    HEADERS
  }

  private final StandardOutput out = new StandardOutput();
  private final List<Field> fields;

  MessageLines(List<String> shown) {
    this.fields = shown.stream().map(MessageLines::fieldOf).toList();
  }

  /** Returns the listing that {@code --json} or {@code --show} asks for. */
  static Listing<Message> orJson(OutputOption output, Layout<Message> layout, List<String> shown) {
    Main.refuseBoth(output.json, "--json", !shown.isEmpty(), "--show");
    return output.json ? output.listing(layout) : new MessageLines(shown);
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

  /**
   * A value alone keeps its bytes, except on a terminal, which would obey them. In columns it is
   * escaped, so that it cannot forge others.
   */
  @Override
  public void add(Message message) {
    boolean asItIs =
        fields.isEmpty() && (Printable.isPlainAscii(message.value()) || !Terminal.isOutput());
    out.write(asItIs ? message.value() : columns(message).toString().getBytes(UTF_8));
    out.write('\n');
  }

  @Override
  public void flush() {
    out.flush();
  }

  /** Prints what became of a message that a command handled, if any field is to be shown. */
  synchronized void printOutcome(Message message, String outcome) {
    if (!fields.isEmpty()) {
      out.write((columns(message).add(outcome) + "\n").getBytes(UTF_8));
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
    return columns.add(Printable.of(message.value()));
  }
}
