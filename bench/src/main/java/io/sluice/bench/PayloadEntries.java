package io.sluice.bench;

import java.io.IOException;

/** One stream whose entries each have one field. */
record PayloadEntries(String key, int count, PayloadPool payloads) implements Dataset {
  @Override
  public void load(Server server) throws IOException {
    server.fill(key, count, payloads, 1);
  }

  @Override
  public void check(Server server) {
    try (Commands commands = server.connect()) {
      commands.scan(key, count, (entry, i) -> entry.requirePayload(payloads, i));
    }
  }
}
