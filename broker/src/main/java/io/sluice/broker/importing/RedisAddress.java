package io.sluice.broker.importing;

import io.sluice.client.internal.Utf8;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a Redis is, and how to log in to it. No error or text of this class shows the password. */
public record RedisAddress(
    boolean tls, String host, int port, int database, String user, String password) {
  public static final String FORM = "redis://[[user]:password@]host[:port][/database]";

  private static final int DEFAULT_PORT = 6379;

  /** {@link java.net.URI} finds no host in a name with an underscore, as containers' often have. */
  private static final Pattern URL =
      Pattern.compile(
          "(?i)redis(?<tls>s)?://(?:(?<user>[^:@/]*)(?::(?<password>.*))?@)?"
              + "(?<host>[\\w.-]{1,253}|\\[[0-9a-f:.]{2,45}])(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,9})?)?");

  public static RedisAddress parse(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new IllegalArgumentException("The source must be " + FORM + ", or rediss:// for TLS.");
    }
    int port = number(parts.group("port"), DEFAULT_PORT);
    if (port < 1 || port > 0xFFFF) {
      throw new IllegalArgumentException("The source's port must be from 1 to 65535.");
    }
    return new RedisAddress(
        parts.group("tls") != null,
        parts.group("host").toLowerCase(Locale.ROOT),
        port,
        number(parts.group("database"), 0),
        decoded(parts.group("user")),
        decoded(parts.group("password")));
  }

  private static int number(@Nullable String digits, int fallback) {
    return digits == null ? fallback : Integer.parseInt(digits);
  }

  private static String decoded(@Nullable String escaped) {
    try {
      return escaped == null ? "" : Utf8.percentDecode(escaped);
    } catch (IllegalArgumentException quotesTheText) {
      throw new IllegalArgumentException("In the source's user or password, write % as %25.");
    }
  }

  public RedisAddress withPassword(String newPassword) {
    return new RedisAddress(tls, host, port, database, user, newPassword);
  }

  /** Returns what the copies of its streams are marked with. */
  public String origin() {
    return host + ":" + port + "/" + database;
  }

  @Override
  public String toString() {
    return origin();
  }
}
