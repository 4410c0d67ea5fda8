package io.sluice.broker.access;

import io.vertx.core.Future;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Methods of the gRPC services, in JSON, for the HTTP port. */
public interface JsonApi {
  /** Returns the methods, each as {@code SERVICE/METHOD}. */
  Set<String> methods();

  /**
   * Runs a method with the rights of a login. It yields the reply or a refusal, once the disk has
   * what that shows.
   */
  Future<String> call(String method, Login login, @Nullable String database, String request);
}
