package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.client.Header;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.internal.Utf8;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a message from a line of JSON, such as {@link JsonLines} writes. An error names the line
 * and the field, and quotes no value.
 */
final class JsonFormat {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

  private static final List<String> FIELDS =
      List.of("key", "key_base64", "value", "value_base64", "headers", "dedup_id", "delay_ms");

  /** What other commands print about a message, which is no part of it. */
  private static final Set<String> IGNORED =
      Set.of("id", "attempt", "failures", "origin", "attempts", "error");

  private final byte[] line;
  private final long number;
  private final JsonParser json;

  private JsonFormat(byte[] line, long number, JsonParser json) {
    this.line = line;
    this.number = number;
    this.json = json;
  }

  /** Returns null for a blank line. */
  static @Nullable OutgoingMessage messageOf(String topic, byte[] line, long number)
      throws IOException {
    // The parser lets some malformed sequences pass, as other characters.
    if (!Printable.isUtf8(line) || (line.length > 1 && (line[0] == 0 || line[1] == 0))) {
      throw new IOException(
          "Line %d is not UTF-8. Save the input as UTF-8, and give other bytes as value_base64"
              .formatted(number));
    }
    try (JsonParser json = FACTORY.createParser(line)) {
      return json.nextToken() == null ? null : new JsonFormat(line, number, json).message(topic);
    } catch (JsonProcessingException e) {
      throw new IOException(
          "Line %d is not valid JSON%s. Each line must hold one whole object"
              .formatted(
                  number,
                  e.getLocation() == null ? "" : " near byte " + e.getLocation().getColumnNr()),
          e);
    } catch (IllegalArgumentException e) {
      throw new IOException(
          "Line %d: %s".formatted(number, String.valueOf(e.getMessage()).replaceFirst("\\.$", "")),
          e);
    }
  }

  private OutgoingMessage message(String topic) throws IOException {
    if (!json.isExpectedStartObjectToken()) {
      throw mistake(
          json.isExpectedStartArrayToken()
              ? "is an array, and each line must hold one object. jq -c '.[]' makes such lines"
              : "is not a JSON object, such as {\"key\":\"k\",\"value\":\"v\"}");
    }
    byte[] key = null;
    byte[] value = null;
    byte[] dedupId = null;
    List<Header> headers = null;
    Duration delay = null;
    for (String name; (name = nextField()) != null; ) {
      switch (name) {
        case "key", "key_base64" -> key = once(name, key, bytes(name));
        case "value" ->
            value = once(name, value, json.currentToken().isStructStart() ? source() : bytes(name));
        case "value_base64" -> value = once(name, value, bytes(name));
        case "headers" -> headers = once(name, headers, headers());
        case "dedup_id" -> dedupId = once(name, dedupId, bytes(name));
        case "delay_ms" -> delay = once(name, delay, delay());
        default -> skip(name);
      }
    }
    if (json.nextToken() != null) {
      throw mistake("has more after its object. Each line must hold one, and end in LF or CRLF");
    }
    if (value == null) {
      throw mistake("has no \"value\". To publish each line as it is, leave out --json");
    }
    OutgoingMessage message = OutgoingMessage.of(topic, value).withKey(key);
    if (headers != null && !headers.isEmpty()) {
      message = message.withHeaders(headers);
    }
    if (delay != null) {
      message = message.withDelay(delay);
    }
    return dedupId == null ? message : message.withDedupId(dedupId);
  }

  /** Moves to the value of the next field that is not null, and returns its name. */
  private @Nullable String nextField() throws IOException {
    String name;
    do {
      name = json.nextFieldName();
    } while (name != null && json.nextToken() == JsonToken.VALUE_NULL);
    return name;
  }

  private void skip(String name) throws IOException {
    if (!IGNORED.contains(name)) {
      throw mistake(
          "has the unknown field '%s'.%s To publish each line as it is, leave out --json"
              .formatted(
                  Printable.shortened(name.getBytes(UTF_8), 40),
                  Spelling.suggestion(name, FIELDS)));
    }
    json.skipChildren();
  }

  /** A list keeps repeated and binary names. An object is easier to write. */
  private List<Header> headers() throws IOException {
    List<Header> headers = new ArrayList<>();
    if (json.isExpectedStartObjectToken()) {
      for (String name; (name = nextField()) != null; ) {
        headers.add(Header.of(encoded(name), bytes("headers")));
      }
    } else if (json.isExpectedStartArrayToken()) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        headers.add(header());
      }
    } else {
      throw badHeaders();
    }
    return headers;
  }

  private Header header() throws IOException {
    byte[] name = null;
    byte[] value = null;
    if (json.isExpectedStartObjectToken()) {
      for (String field; (field = nextField()) != null; ) {
        switch (field) {
          case "name", "name_base64" -> name = once(field, name, bytes(field));
          case "value", "value_base64" -> value = once(field, value, bytes(field));
          default -> throw badHeaders();
        }
      }
    }
    if (name == null || value == null) {
      throw badHeaders();
    }
    return Header.of(name, value);
  }

  private Duration delay() throws IOException {
    if (json.currentToken() != JsonToken.VALUE_NUMBER_INT) {
      throw mistake("needs a whole number in \"delay_ms\"");
    }
    return Units.time("delay_ms", json.getText() + "ms", 0, Limits.MAX_PUBLISH_DELAY_MS);
  }

  /** A number or a boolean stands for its text, just as it was written. */
  private byte[] bytes(String field) throws IOException {
    if (json.currentToken().isStructStart()) {
      throw mistake("needs a string in \"" + field + "\"");
    }
    if (!field.endsWith(JsonLines.BASE64)) {
      return encoded(json.getText());
    }
    try {
      return Base64.getDecoder().decode(json.getText());
    } catch (IllegalArgumentException e) {
      throw new IOException("Line %d needs base64 in \"%s\"".formatted(number, field), e);
    }
  }

  /** Half of a surrogate pair would otherwise become a question mark. */
  private byte[] encoded(String text) throws IOException {
    try {
      return Utf8.encode(text);
    } catch (IllegalArgumentException halfAPair) {
      throw mistake("has a \\u escape that is half of a character");
    }
  }

  /** Returns the object or array that begins here, byte for byte. */
  private byte[] source() throws IOException {
    int start = (int) json.currentTokenLocation().getByteOffset();
    json.skipChildren();
    return Arrays.copyOfRange(line, start, (int) json.currentTokenLocation().getByteOffset() + 1);
  }

  private <T> T once(String field, @Nullable T earlier, T value) throws IOException {
    if (earlier != null) {
      throw mistake("gives \"" + field.replace(JsonLines.BASE64, "") + "\" twice");
    }
    return value;
  }

  private IOException badHeaders() {
    return mistake("needs \"headers\" such as {\"a\":\"1\"} or [{\"name\":\"a\",\"value\":\"1\"}]");
  }

  private IOException mistake(String problem) {
    return new IOException("Line " + number + " " + problem);
  }
}
