package io.sluice.broker.access;

import io.netty.util.NetUtil;
import io.vertx.core.net.SocketAddress;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * The other end of a connection.
 *
 * @param address for IPv6 it is the /64 network, since one host may use all of that
 * @param certified whether it has shown a certificate that the broker trusts
 * @param commonName that of its certificate, if that has just one
 */
public record Peer(String address, boolean certified, @Nullable String commonName) {
  private static final int IPV6_BYTES = 16;

  public static Peer of(@Nullable SocketAddress remote, @Nullable SSLSession tls) {
    X509Certificate certificate = certificateOf(tls);
    return new Peer(
        networkOf(remote == null ? "unknown" : remote.hostAddress()),
        certificate != null,
        certificate == null ? null : commonNameOf(certificate));
  }

  private static String networkOf(String host) {
    byte[] bytes = NetUtil.createByteArrayFromIpAddressString(host);
    if (bytes == null || bytes.length != IPV6_BYTES) {
      return host;
    }
    Arrays.fill(bytes, IPV6_BYTES / 2, IPV6_BYTES, (byte) 0);
    return NetUtil.bytesToIpAddress(bytes) + "/64";
  }

  private static @Nullable X509Certificate certificateOf(@Nullable SSLSession tls) {
    try {
      return tls == null ? null : (X509Certificate) tls.getPeerCertificates()[0];
    } catch (SSLPeerUnverifiedException none) {
      return null;
    }
  }

  private static @Nullable String commonNameOf(X509Certificate certificate) {
    try {
      List<String> names =
          new LdapName(certificate.getSubjectX500Principal().getName())
              .getRdns().stream()
                  .filter(part -> part.getType().equalsIgnoreCase("CN"))
                  .map(part -> String.valueOf(part.getValue()))
                  .toList();
      return names.size() == 1 ? names.get(0) : null;
    } catch (InvalidNameException e) {
      return null;
    }
  }
}
