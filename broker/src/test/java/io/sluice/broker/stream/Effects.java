package io.sluice.broker.stream;

import java.lang.reflect.Proxy;

/** Listeners for streams whose changes a test does not follow. */
final class Effects {
  static final StreamEffects IGNORED =
      (StreamEffects)
          Proxy.newProxyInstance(
              Effects.class.getClassLoader(),
              new Class<?>[] {StreamEffects.class},
              (proxy, method, arguments) -> null);

  private Effects() {}
}
