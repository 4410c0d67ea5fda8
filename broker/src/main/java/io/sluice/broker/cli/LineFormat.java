package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.Header;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.internal.Checks;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Makes a message of each line that {@code sluice publish} reads. */
final class LineFormat {
  /** Leaves room in a dedup ID for a colon and the line's number. */
  private static final int MAX_PREFIX_BYTES = Limits.MAX_DEDUP_ID_BYTES - 24;

  private static final byte[] CARRIAGE_RETURN = {'\r'};

  /** The options that choose the format. */
  static final class Options {
    @Option(names = "--key", paramLabel = "KEY", description = "The key of every message.")
    @Nullable String key;

    @Option(
        names = "--key-separator",
        paramLabel = "TEXT",
        description = "Each line is a key, this text, and the value. \\t is a tab.")
    @Nullable String keySeparator;

    @Option(
        names = "--header",
        paramLabel = "NAME=VALUE",
        description = "A header of every message. Repeat it for more.")
    List<String> headers = new ArrayList<>();

    @Option(
        names = "--delay",
        paramLabel = "TIME",
        description = "Keeps the messages out of the topic for this long, such as 90s or 7d.")
    @Nullable String delay;

    @Option(
        names = "--dedup-prefix",
        paramLabel = "NAME",
        description =
            "Gives line N the dedup ID NAME:N, so that the same input, sent again within the topic's dedup window, is stored once.")
    @Nullable String dedupPrefix;

    @Option(names = "--dedup-by-key", description = "Gives each message its key as its dedup ID.")
    boolean dedupByKey;

    @Option(
        names = "--raw",
        description =
            "Keeps a carriage return at the end of a line, a byte-order mark, and spaces and quotes around a key.")
    boolean raw;

    @Option(
        names = "--json",
        description =
            "Each line is an object such as {\"key\":\"k\",\"value\":\"v\",\"headers\":{\"a\":\"1\"}}, as tail, consume and dlq list print them. The counts are printed as JSON too.")
    boolean json;

    LineReader.Kind kind() {
      return json ? LineReader.Kind.JSON : raw ? LineReader.Kind.RAW : LineReader.Kind.TEXT;
    }
  }

  private final String topic;
  private final Options options;
  private final byte @Nullable [] fixedKey;
  private final byte @Nullable [] separator;
  private final List<Header> headers;
  private final Duration delay;

  LineFormat(String topic, Options options) {
    Main.refuseBoth(options.key != null, "--key", options.keySeparator != null, "--key-separator");
    Main.refuseBoth(
        options.dedupPrefix != null, "--dedup-prefix", options.dedupByKey, "--dedup-by-key");
    Main.refuseBoth(options.json, "--json", options.keySeparator != null, "--key-separator");
    Main.refuseBoth(options.json, "--json", options.raw, "--raw");
    if (options.dedupByKey
        && !options.json
        && options.key == null
        && options.keySeparator == null) {
      throw new IllegalArgumentException("--dedup-by-key needs --key, --key-separator or --json.");
    }
    this.topic = Checks.topic(topic);
    this.options = options;
    this.fixedKey =
        options.key == null ? null : bytesOf("--key", options.key, Limits.MAX_MESSAGE_BYTES);
    this.separator =
        options.keySeparator == null
            ? null
            : bytesOf(
                "--key-separator",
                options.keySeparator.replace("\\t", "\t"),
                Limits.MAX_NAME_BYTES);
    this.headers = HeaderOption.parse("--header", options.headers);
    this.delay =
        options.delay == null
            ? Duration.ZERO
            : Units.time("--delay", options.delay, 0, Limits.MAX_PUBLISH_DELAY_MS);
    if (options.dedupPrefix != null) {
      bytesOf("--dedup-prefix", options.dedupPrefix, MAX_PREFIX_BYTES);
    }
  }

  /** An empty text is most likely a shell variable that was not set. */
  private static byte[] bytesOf(String option, String text, int maxBytes) {
    byte[] bytes = text.getBytes(UTF_8);
    Checks.range("The length of " + option, bytes.length, 1, maxBytes);
    return bytes;
  }

  /** Returns null for a blank line among keyed ones or JSON, which holds no message. */
  @Nullable OutgoingMessage messageOf(byte[] line, long number) throws IOException {
    OutgoingMessage message =
        options.json ? JsonFormat.messageOf(topic, line, number) : fromText(line, number);
    return message == null ? null : withOptions(message, number);
  }

  private @Nullable OutgoingMessage fromText(byte[] line, long number) throws IOException {
    byte[] key = null;
    byte[] value = line;
    if (separator != null) {
      if (line.length == 0 || (!options.raw && (isBlank(line) || Arrays.equals(line, separator)))) {
        return null;
      }
      if (number == 1 && !options.raw && indexOf(CARRIAGE_RETURN, line) >= 0) {
        throw new IOException(
            "Line 1 holds a carriage return. If that ends each line, save the input with LF or CRLF. To keep it, give --raw");
      }
      int at = indexOf(separator, line);
      if (at < 0) {
        throw new IOException(
            "Line %d has no '%s' after its key. For a message with no key, begin the line with it"
                .formatted(number, options.keySeparator));
      }
      key = at == 0 ? null : checkedKey(Arrays.copyOf(line, at), number);
      value = Arrays.copyOfRange(line, at + separator.length, line.length);
    }
    return OutgoingMessage.of(topic, value).withKey(key);
  }

  /** An option gives what the line itself has not. */
  private OutgoingMessage withOptions(OutgoingMessage read, long number) throws IOException {
    OutgoingMessage message =
        fixedKey != null && read.key() == null ? read.withKey(fixedKey) : read;
    byte[] key = message.key();
    if (!headers.isEmpty()) {
      message = message.withHeaders(headers);
    }
    if (!delay.isZero() && message.delay().isZero()) {
      message = message.withDelay(delay);
    }
    if (message.dedupId() != null) {
      return message;
    }
    if (options.dedupPrefix != null) {
      return message.withDedupId(options.dedupPrefix + ":" + number);
    }
    if (options.dedupByKey
        && (key == null || key.length == 0 || key.length > Limits.MAX_DEDUP_ID_BYTES)) {
      throw new IOException(
          "Line %d needs a key of 1 to %d bytes for --dedup-by-key"
              .formatted(number, Limits.MAX_DEDUP_ID_BYTES));
    }
    return options.dedupByKey && key != null ? message.withDedupId(key) : message;
  }

  /** Padding or CSV's quotes would make two keys of one, and so silently break its order. */
  private byte[] checkedKey(byte[] key, long number) throws IOException {
    if (!options.raw && (key[0] == '"' || isBlank(key[0]) || isBlank(key[key.length - 1]))) {
      throw new IOException(
          "Line %d has the key '%s', with %s. Remove that, or keep it as part of the key with --raw"
              .formatted(
                  number,
                  Printable.shortened(key, 40),
                  key[0] == '"' ? "a quote" : "space around it"));
    }
    return key;
  }

  private static boolean isBlank(byte[] line) {
    for (byte character : line) {
      if (!isBlank(character)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isBlank(byte character) {
    return character == ' ' || character == '\t';
  }

  private static int indexOf(byte[] part, byte[] line) {
    for (int at = 0; at + part.length <= line.length; at++) {
      if (line[at] == part[0] && Arrays.equals(line, at, at + part.length, part, 0, part.length)) {
        return at;
      }
    }
    return -1;
  }
}
