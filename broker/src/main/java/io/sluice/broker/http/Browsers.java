package io.sluice.broker.http;

import io.netty.util.NetUtil;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps pages of other sites, open in an operator's browser, away from the broker. */
final class Browsers {
  private final Set<String> hosts;

  /**
   * @param hosts the names, besides localhost, by which the broker is reached
   */
  Browsers(Collection<String> hosts) {
    this.hosts =
        hosts.stream().map(host -> host.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }

  /**
   * A site can point its own name at the broker, and so have the same origin. It cannot hide that
   * name.
   */
  void requireOwnHost(HttpServerRequest request) {
    if (!request.headers().contains(HttpHeaders.HOST)) {
      return; // Every browser sends one.
    }
    HostAndPort authority = request.authority();
    String host = authority == null ? "" : authority.host().toLowerCase(Locale.ROOT);
    if (!host.equals("localhost")
        && !hosts.contains(host)
        && !NetUtil.isValidIpV4Address(host)
        && !NetUtil.isValidIpV6Address(host)) {
      throw refusal(
          "A broker with no users answers only to IP addresses, localhost and the names in --http-hosts.");
    }
  }

  /**
   * @param linkable whether another site may link to it
   */
  static void requireOwnOrigin(HttpServerRequest request, boolean linkable) {
    String site = request.getHeader("Sec-Fetch-Site");
    // This holds behind a proxy that rewrites Host too.
    if ("same-origin".equals(site)) {
      return;
    }
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    boolean foreignOrigin =
        origin != null
            && !origin
                .replaceFirst("^https?://", "")
                .equalsIgnoreCase(request.getHeader(HttpHeaders.HOST));
    if (foreignOrigin || (site != null && !site.equals("none") && !linkable)) {
      throw refusal("The broker does not answer pages of other sites.");
    }
  }

  private static BrokerException refusal(String why) {
    return new BrokerException(ErrorCode.PERMISSION_DENIED, why);
  }
}
