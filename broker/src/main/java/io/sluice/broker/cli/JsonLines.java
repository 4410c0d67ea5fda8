package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes each record as a JSON object on a line. A time is a number of milliseconds. Bytes are a
 * string if they are UTF-8, and otherwise are in base64, under the name {@code NAME_base64}.
 */
final class JsonLines<T> implements Listing<T> {
  static final String BASE64 = "_base64";

  private static final JsonFactory FACTORY =
      new JsonFactory().setRootValueSeparator(null).setCharacterEscapes(new TerminalSafe());

  private final Layout<T> layout;
  private final JsonGenerator json;

  JsonLines(Layout<T> layout, OutputStream out) {
    this.layout = layout;
    try {
      this.json = FACTORY.createGenerator(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void add(T record) {
    try {
      writeObject(layout.of(record));
      json.writeRaw('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void flush() {
    try {
      json.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <R> void writeObject(Layout.Item<R> item) throws IOException {
    json.writeStartObject();
    for (Layout.Field<R> field : item.layout().fields) {
      Object value = Layout.unwrap(field.value().get(item.record()));
      if (value instanceof byte[] bytes) {
        writeBytes(field.name(), bytes);
      } else {
        json.writeFieldName(field.name());
        writeValue(value);
      }
    }
    json.writeEndObject();
  }

  private void writeBytes(String name, byte[] bytes) throws IOException {
    if (Printable.isPlainAscii(bytes)) {
      json.writeFieldName(name);
      json.writeUTF8String(bytes, 0, bytes.length);
    } else if (Printable.isUtf8(bytes)) {
      json.writeStringField(name, new String(bytes, UTF_8));
    } else {
      json.writeBinaryField(name + BASE64, bytes);
    }
  }

  private void writeValue(@Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof BigDecimal decimal) {
      json.writeNumber(decimal);
    } else if (value instanceof Number whole) {
      json.writeNumber(whole.longValue());
    } else if (value instanceof Duration time) {
      json.writeNumber(time.toMillis());
    } else if (value instanceof Layout.Item<?> item) {
      writeObject(item);
    } else if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object each : list) {
        writeValue(each);
      }
      json.writeEndArray();
    } else {
      json.writeString(value.toString());
    }
  }

  /** JSON itself allows characters that a terminal would obey. */
  private static final class TerminalSafe extends CharacterEscapes {
    private static final long serialVersionUID = 1;
    private static final int DELETE = 0x7F;

    @Override
    public int[] getEscapeCodesForAscii() {
      int[] escapes = standardAsciiEscapesForJSON();
      escapes[DELETE] = ESCAPE_STANDARD;
      return escapes;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int character) {
      return Printable.isUnsafe(character)
          ? new SerializedString("\\u%04X".formatted(character))
          : null;
    }
  }
}
