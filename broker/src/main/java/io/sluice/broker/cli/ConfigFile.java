package io.sluice.broker.cli;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a file of {@code key = value} lines. No error quotes a value, which may be a secret. */
final class ConfigFile {
  /** A value, and where it was written. */
  record Line(String value, int number) {}

  private static final int MAX_BYTES = 1 << 20;

  // bin/memory.sh reads the key "memory" by the same rules.
  private static final Pattern SETTING = Pattern.compile("(?s)([\\w.-]{1,64})[ \t]*=(.*)");
  private static final Pattern QUOTED = Pattern.compile("(?s)([\"'])(.*?)\\1[ \t]*(#.*)?");
  private static final Pattern COMMENT = Pattern.compile("(?s)[ \t]#.*");

  /** One that is neither in quotes nor in a comment. */
  private static final Pattern NO_BREAK_SPACE = Pattern.compile("[^\"'#\u00A0]*\u00A0");

  private final Path file;
  private final Set<String> keys;
  private final Map<String, Line> lines = new HashMap<>();

  ConfigFile(Path file, Set<String> keys) {
    this.file = file;
    this.keys = keys;
    int number = 0;
    for (String line : text().lines().map(String::strip).toList()) {
      number++;
      if (!line.isEmpty() && !line.startsWith("#")) {
        add(line, number);
      }
    }
  }

  @Nullable Line get(String key) {
    return lines.get(key);
  }

  String placeOf(int number) {
    return file + ", line " + number;
  }

  /** A relative path starts beside the file, so it means the same from any working directory. */
  String resolve(String path) {
    return file.resolveSibling(path).toString();
  }

  private String text() {
    try {
      // A pipe could be read only once, and the launcher reads the file too.
      if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
        throw new IllegalArgumentException(
            Files.exists(file)
                ? "The config file " + file + " must be a regular file of up to 1 MiB."
                : "There is no config file " + file + ".");
      }
      String text = Files.readString(file);
      if (text.contains("\0")) {
        throw new CharacterCodingException();
      }
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(
          file
              + " is not UTF-8 text. If it is UTF-16 (\"Unicode\") or ANSI, save it again as UTF-8.",
          e);
    } catch (IOException e) {
      throw Failure.to("read the config file " + file, e);
    }
  }

  private void add(String line, int number) {
    if (NO_BREAK_SPACE.matcher(line).lookingAt()) {
      throw mistake(
          number, "there is a no-break space, as in text from a web page. Type a plain one.");
    }
    Matcher setting = SETTING.matcher(line);
    if (!setting.matches()) {
      throw mistake(number, "expected key = value, or a comment that begins with #.");
    }
    String key = setting.group(1);
    if (!keys.contains(key)) {
      throw mistake(number, "there is no key '" + key + "'." + Spelling.suggestion(key, keys));
    }
    Line earlier = lines.put(key, new Line(valueOf(key, setting.group(2), number), number));
    if (earlier != null) {
      throw mistake(number, "'%s' is set on line %d already.".formatted(key, earlier.number()));
    }
  }

  /** Nothing is an escape, so that a Windows path needs none. */
  private String valueOf(String key, String text, int number) {
    String value = COMMENT.matcher(text).replaceFirst("").strip();
    Matcher quoted = QUOTED.matcher(text.strip());
    if (quoted.matches()) {
      value = quoted.group(2);
    } else if (value.matches("(?s)[\"'\u2018\u201C].*")) {
      throw mistake(
          number, "the value of '" + key + "' needs two plain quotes around it, or none.");
    }
    if (value.isEmpty()) {
      throw mistake(number, "'" + key + "' has no value. For the default, leave the line out.");
    }
    return value;
  }

  private IllegalArgumentException mistake(int number, String problem) {
    return new IllegalArgumentException(placeOf(number) + ": " + problem);
  }
}
