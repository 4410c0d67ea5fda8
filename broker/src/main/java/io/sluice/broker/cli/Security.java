package io.sluice.broker.cli;

import io.sluice.broker.access.Tls;
import io.sluice.broker.user.PasswordHash;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a broker is protected, besides the users in its data.
 *
 * @param adminPassword if set, the user {@code admin} gets it, and every right
 * @param allowAnonymous whether a broker with no users may listen beyond loopback
 * @param httpHosts the names, besides localhost, that the HTTP port of such a broker answers to
 */
public record Security(
    @Nullable PasswordHash adminPassword,
    boolean allowAnonymous,
    List<String> httpHosts,
    @Nullable Tls tls) {
  public static final Security DEFAULT = new Security(null, false, List.of(), null);

  /** Refuses to leave a broker open to the network unless that is meant. */
  void requireLoginsFor(String host, boolean hasUsers) {
    if (!hasUsers && adminPassword == null && !allowAnonymous && !isLoopback(host)) {
      throw new IllegalArgumentException(
          ("--bind %s would give anyone who can reach it full access, since there are no users."
                  + " Make the first with --admin-password-file, or add --allow-anonymous if that is meant.")
              .formatted(host));
    }
  }

  static boolean isLoopback(String address) {
    try {
      return InetAddress.getByName(address).isLoopbackAddress();
    } catch (UnknownHostException e) {
      return false;
    }
  }
}
