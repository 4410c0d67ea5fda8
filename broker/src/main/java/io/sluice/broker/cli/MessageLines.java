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

  /** What to do when a message has fields but no value, as most that Redis clients write. */
  enum WithNoValue {
    PRINT_FIELDS,
    NOTE_ONCE,
    NOTHING
  }

  private final StandardOutput out = new StandardOutput();
  private final List<Field> fields;
  private WithNoValue withNoValue;

  MessageLines(List<String> shown, WithNoValue withNoValue) {
    this.fields = shown.stream().map(MessageLines::fieldOf).toList();
    this.withNoValue = withNoValue;
  }

  /** Returns the listing that {@code --json} or {@code --show} asks for. */
  static Listing<Message> orJson(
      OutputOption output, Layout<Message> layout, List<String> shown, WithNoValue withNoValue) {
    Main.refuseBoth(output.json, "--json", !shown.isEmpty(), "--show");
    return output.json ? output.listing(layout) : new MessageLines(shown, withNoValue);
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
    String standIn = standInForValue(message);
    boolean asItIs =
        fields.isEmpty()
            && standIn.isEmpty()
            && (Printable.isPlainAscii(message.value()) || !Terminal.isOutput());
    out.write(asItIs ? message.value() : columns(message, standIn).toString().getBytes(UTF_8));
    out.write('\n');
  }

  @Override
  public void flush() {
    out.flush();
  }

  /** Prints what became of a message that a command handled, if any field is to be shown. */
  synchronized void printOutcome(Message message, String outcome) {
    String standIn = standInForValue(message);
    if (!fields.isEmpty()) {
      out.write((columns(message, standIn).add(outcome) + "\n").getBytes(UTF_8));
      out.flush();
    }
  }

  /** Returns the text to print in place of an empty value, which is itself empty if none is due. */
  private String standInForValue(Message message) {
    if (message.value().length > 0 || withNoValue == WithNoValue.NOTHING) {
      return "";
    }
    StringJoiner unseen = new StringJoiner(" ");
    byte[] key = message.key();
    if (key != null && !fields.contains(Field.KEY)) {
      unseen.add("key=" + Printable.of(key));
    }
    if (!fields.contains(Field.HEADERS)) {
      message.headers().forEach(header -> unseen.add(HeaderOption.format(header)));
    }
    if (withNoValue == WithNoValue.PRINT_FIELDS) {
      return unseen.toString();
    }
    if (unseen.length() > 0) {
      withNoValue = WithNoValue.NOTHING;
      Main.note(
          "Message %s has other fields but no value, so its line is blank. 'sluice tail' shows such fields, as does --json."
              .formatted(message.id()));
    }
    return "";
  }

  private StringJoiner columns(Message message, String standIn) {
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
    return columns.add(standIn.isEmpty() ? Printable.of(message.value()) : standIn);
  }
}
