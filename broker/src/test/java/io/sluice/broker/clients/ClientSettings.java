package io.sluice.broker.clients;

import org.jspecify.annotations.Nullable;

/** All that a test changes from a library's defaults. */
record ClientSettings(int port, int respVersion, int database, @Nullable String clientName) {
  static final String HOST = "127.0.0.1";
}
