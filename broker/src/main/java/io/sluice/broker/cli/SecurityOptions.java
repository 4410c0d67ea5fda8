package io.sluice.broker.cli;

import io.sluice.broker.access.Passwords;
import io.sluice.broker.access.Tls;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.user.PasswordHash;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that are about logins and TLS. */
final class SecurityOptions {
  private static final Pattern HOST_NAME = Pattern.compile("[A-Za-z0-9_.-]{1,253}");

  @Option(
      names = "--admin-password-file",
      paramLabel = "FILE",
      description =
          "Gives the user 'admin' this password and every right, at each start. Clients must then log in.")
  @Nullable Path adminPasswordFile;

  @Option(
      names = "--allow-anonymous",
      description =
          "Allows an address beyond loopback while there are no users. Whoever can reach it has full access.")
  boolean allowAnonymous;

  @Option(
      names = "--http-hosts",
      paramLabel = "NAME",
      split = ",",
      description =
          "Host names, besides localhost, that the HTTP port answers to while there are no users.")
  List<String> httpHosts = new ArrayList<>();

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description =
          "Makes every port use TLS, with this PEM certificate and its chain. It is read again when it changes.")
  @Nullable Path certificate;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's PEM private key.")
  @Nullable Path key;

  @Option(
      names = "--tls-client-ca",
      paramLabel = "FILE",
      description =
          "Demands of each client a certificate that is signed by one of those in this PEM file.")
  @Nullable Path clientAuthorities;

  Security toSecurity() {
    List<String> hosts = httpHosts.stream().map(String::strip).toList();
    if (!hosts.stream().allMatch(HOST_NAME.asMatchPredicate())) {
      throw new IllegalArgumentException(
          "--http-hosts takes names such as sluice.internal, with no scheme, port or '*'.");
    }
    return new Security(
        adminPasswordFile == null ? null : hashOf(adminPasswordFile), allowAnonymous, hosts, tls());
  }

  private static PasswordHash hashOf(Path file) {
    String password = PasswordFile.read(file);
    try {
      Passwords.check(password);
    } catch (BrokerException e) {
      throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
    }
    return Passwords.hash(password);
  }

  private @Nullable Tls tls() {
    if (certificate != null && key != null) {
      return new Tls(certificate, key, clientAuthorities);
    }
    if (certificate != null || key != null || clientAuthorities != null) {
      throw new IllegalArgumentException("TLS needs both --tls-cert and --tls-key.");
    }
    return null;
  }
}
