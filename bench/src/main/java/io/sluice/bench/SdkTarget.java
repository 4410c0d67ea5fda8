package io.sluice.bench;

import io.sluice.client.ClientBuilder;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How the SDKs reach a broker.
 *
 * @param certificate the broker's, if it has TLS
 */
record SdkTarget(String url, @Nullable Path certificate) {
  static SdkTarget open(int grpcPort) {
    return new SdkTarget(SluiceServer.url(grpcPort), null);
  }

  <B extends ClientBuilder<B>> B client(Function<String, B> builder) {
    return certificate == null ? builder.apply(url) : builder.apply(url).trust(certificate);
  }
}
