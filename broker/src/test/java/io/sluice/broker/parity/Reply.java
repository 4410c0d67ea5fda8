package io.sluice.broker.parity;

import static java.util.stream.Collectors.joining;

import io.sluice.broker.testing.RespSocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/**
 * A RESP2 or RESP3 value. The methods that look into one or change it accept any shape, since the
 * reply may be wrong.
 *
 * @param type the byte that began it
 * @param text null for an aggregate and for each kind of nil
 * @param items a map's keys and values alternate
 */
record Reply(char type, String text, List<Reply> items) {
  private static final Reply NULL = of('_', null);

  static Reply of(char type, String text) {
    return new Reply(type, text, List.of());
  }

  static Reply integer(long value) {
    return of(':', Long.toString(value));
  }

  static Reply readFrom(RespSocket socket) {
    try {
      String line = socket.readLine();
      char type = line.charAt(0);
      String rest = line.substring(1);
      return switch (type) {
        case '_' -> NULL;
        case '$', '=' ->
            of(type, rest.equals("-1") ? null : socket.readBulk(Integer.parseInt(rest)));
        case '*', '~', '%' ->
            rest.equals("-1") ? of('n', null) : readItems(socket, type, Integer.parseInt(rest));
        case '+', '-', ':' -> of(type, rest);
        default -> throw new IOException("Not the start of a reply: " + Quoting.quote(line));
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Reply readItems(RespSocket socket, char type, int count) {
    List<Reply> items = new ArrayList<>();
    for (int i = type == '%' ? 2 * count : count; i > 0; i--) {
      items.add(readFrom(socket));
    }
    return new Reply(type, null, items);
  }

  boolean isError() {
    return type == '-';
  }

  boolean isStatus(String status) {
    return type == '+' && text.equals(status);
  }

  long number() {
    return Long.parseLong(text);
  }

  Reply at(int index) {
    return index < items.size() ? items.get(index) : NULL;
  }

  /** Looks in a map, or in the array that stands for one in RESP2. */
  Reply field(String name) {
    return at(indexOfValue(name));
  }

  Reply withField(String name, UnaryOperator<Reply> change) {
    return with(indexOfValue(name), change);
  }

  private int indexOfValue(String name) {
    int index = 0;
    while (index < items.size() && !name.equals(items.get(index).text)) {
      index += 2;
    }
    return index + 1;
  }

  Reply with(int index, UnaryOperator<Reply> change) {
    if (index >= items.size()) {
      return this;
    }
    List<Reply> changed = new ArrayList<>(items);
    changed.set(index, change.apply(items.get(index)));
    return new Reply(type, text, changed);
  }

  Reply withEach(UnaryOperator<Reply> change) {
    return new Reply(type, text, items.stream().map(change).toList());
  }

  Reply sorted(Comparator<Reply> order) {
    return new Reply(type, text, items.stream().sorted(order).toList());
  }

  /** The notation of the transcripts, in which no two types look alike. */
  @Override
  public String toString() {
    return switch (type) {
      case '_' -> "null";
      case 'n' -> "nil[]";
      case ':' -> text;
      case '$' -> text == null ? "nil" : Quoting.quote(text);
      case '=' -> "=" + Quoting.quote(text);
      case '*' -> items.stream().map(Reply::toString).collect(joining(", ", "[", "]"));
      case '~' -> items.stream().map(Reply::toString).collect(joining(", ", "~[", "]"));
      case '%' -> mapToString();
      default -> type + Quoting.escape(text);
    };
  }

  private String mapToString() {
    StringJoiner pairs = new StringJoiner(", ", "{", "}");
    for (int i = 0; i < items.size(); i += 2) {
      pairs.add(at(i) + ": " + at(i + 1));
    }
    return pairs.toString();
  }
}
