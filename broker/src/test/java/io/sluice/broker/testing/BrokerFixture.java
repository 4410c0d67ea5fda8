package io.sluice.broker.testing;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new broker, and closes what the test opened. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class BrokerFixture {
  @TempDir protected Path directory;
  protected TestBroker broker;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @BeforeEach
  void startBroker() {
    broker = closeLater(new TestBroker(directory.resolve("data")));
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  protected <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }
}
