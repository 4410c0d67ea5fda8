package io.sluice.client.internal;

import io.sluice.protocol.Limits;
import io.vertx.core.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a URL names: {@code sluice[s]://[user:password@]host[:port][,host[:port]...][/database]}.
 */
public record ServerUrl(
    boolean tls, @Nullable Credentials credentials, List<SocketAddress> servers, int database) {
  private static final int DEFAULT_PORT = 7400;
  private static final int MAX_PORT = 65_535;
  private static final Pattern URL =
      Pattern.compile(
          "(?i)sluice(?<tls>s)?://(?:(?<login>.*)@)?(?<servers>[^/?#@]+)(?:/(?<database>[0-9]{1,5})?)?");
  private static final Pattern SERVER =
      Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([A-Za-z0-9_.-]+))(?::([0-9]{1,5}))?");

  /** No error quotes the URL, which may hold a password. */
  public static ServerUrl parse(String url) {
    Matcher whole = URL.matcher(url.strip());
    if (!whole.matches()) {
      throw malformed();
    }
    List<SocketAddress> servers = new ArrayList<>();
    for (String server : whole.group("servers").split(",", -1)) {
      Matcher parts = SERVER.matcher(server);
      if (!parts.matches()) {
        throw malformed();
      }
      int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
      servers.add(
          SocketAddress.inetSocketAddress(
              Checks.range("The URL's port", port, 1, MAX_PORT),
              parts.group(1) != null ? parts.group(1) : parts.group(2)));
    }
    int database = whole.group("database") == null ? 0 : Integer.parseInt(whole.group("database"));
    return new ServerUrl(
        whole.group("tls") != null,
        whole.group("login") == null ? null : credentialsIn(whole.group("login")),
        List.copyOf(servers),
        Checks.range("The URL's database", database, 0, Limits.DATABASES - 1));
  }

  private static Credentials credentialsIn(String login) {
    int colon = login.indexOf(':');
    if (colon < 0) {
      throw new IllegalArgumentException("The URL's login must have the form user:password@.");
    }
    try {
      return new Credentials(
          Utf8.percentDecode(login.substring(0, colon)),
          Utf8.percentDecode(login.substring(colon + 1)));
    } catch (IllegalArgumentException quotesThePassword) {
      throw new IllegalArgumentException(
          "A '%' in the URL's user or password must be written as %25.");
    }
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException(
        "The URL must have the form sluice://[user:password@]host[:port][/database], such as sluice://localhost:7400, or sluices:// for TLS.");
  }
}
