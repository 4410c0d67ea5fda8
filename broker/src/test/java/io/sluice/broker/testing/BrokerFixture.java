package io.sluice.broker.testing;

import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new broker. */
public abstract class BrokerFixture extends ScratchFixture {
  protected TestBroker broker;

  @BeforeEach
  void startBroker() {
    broker = closeLater(new TestBroker(directory.resolve("data")));
  }
}
