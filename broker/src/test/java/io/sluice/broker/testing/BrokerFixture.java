package io.sluice.broker.testing;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new broker. */
public abstract class BrokerFixture extends ScratchFixture {
  protected TestBroker broker;

  @BeforeEach
  void startBroker() {
    broker = closeLater(newBroker(directory.resolve("data")));
  }

  protected TestBroker newBroker(Path dataDir) {
    return new TestBroker(dataDir);
  }
}
