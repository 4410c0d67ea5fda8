package io.sluice.broker.cli;

import io.sluice.broker.importing.RedisAddress;
import io.sluice.broker.importing.RedisSource;
import io.sluice.broker.importing.RedisTls;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Says which Redis an import reads, and how to get in. */
final class SourceOptions {
  @Parameters(paramLabel = "SOURCE", description = RedisAddress.FORM + ", or rediss:// for TLS.")
  String url = "";

  @Option(
      names = "--source-password-file",
      paramLabel = "FILE",
      description = "The source's password, in place of one in its URL.")
  @Nullable Path passwordFile;

  @Option(
      names = "--source-ca-cert",
      paramLabel = "FILE",
      description = "The PEM certificates to trust for the source, in place of the JVM's.")
  @Nullable Path authorities;

  @Option(
      names = "--source-client-cert",
      paramLabel = "FILE",
      description = "A PEM certificate to show the source.")
  @Nullable Path certificate;

  @Option(
      names = "--source-client-key",
      paramLabel = "FILE",
      description = "The private key of --source-client-cert.")
  @Nullable Path key;

  RedisSource open() {
    RedisAddress address = RedisAddress.parse(url);
    Main.refuseBoth(
        !address.password().isEmpty(),
        "a password in the URL",
        passwordFile != null,
        "--source-password-file");
    if ((certificate == null) != (key == null)) {
      throw new IllegalArgumentException(
          "Give --source-client-cert and --source-client-key together.");
    }
    if (!address.tls() && (authorities != null || certificate != null)) {
      throw new IllegalArgumentException(
          "Certificates are for a source whose URL begins with rediss://.");
    }
    return new RedisSource(
        passwordFile == null ? address : address.withPassword(PasswordFile.read(passwordFile)),
        address.tls() ? RedisTls.context(authorities, certificate, key) : null);
  }
}
