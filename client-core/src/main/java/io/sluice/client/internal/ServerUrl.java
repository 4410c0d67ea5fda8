package io.sluice.client.internal;

import io.sluice.protocol.Limits;
import io.vertx.core.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a URL names: {@code sluice://host[:port][,host[:port]...][/database]}. */
public record ServerUrl(List<SocketAddress> servers, int database) {
  private static final int DEFAULT_PORT = 7400;
  private static final int MAX_PORT = 65_535;
  private static final Pattern URL = Pattern.compile("(?i)sluice://([^/?#]+)(?:/([0-9]{1,5})?)?");
  private static final Pattern SERVER =
      Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([A-Za-z0-9_.-]+))(?::([0-9]{1,5}))?");

  /** No error quotes the URL, which may hold a password. */
  public static ServerUrl parse(String url) {
    if (url.contains("@")) {
      throw new IllegalArgumentException(
          "The URL has a user or password, and this version of Sluice has no logins.");
    }
    Matcher whole = URL.matcher(url.strip());
    if (!whole.matches()) {
      throw malformed();
    }
    List<SocketAddress> servers = new ArrayList<>();
    for (String server : whole.group(1).split(",", -1)) {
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
    int database = whole.group(2) == null ? 0 : Integer.parseInt(whole.group(2));
    return new ServerUrl(
        List.copyOf(servers),
        Checks.range("The URL's database", database, 0, Limits.DATABASES - 1));
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException(
        "The URL must have the form sluice://host[:port][/database], such as sluice://localhost:7400.");
  }
}
