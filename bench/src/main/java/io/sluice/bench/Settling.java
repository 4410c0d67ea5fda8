package io.sluice.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Keeps the aftermath of one round, such as deleting files, out of the next one's timing. */
final class Settling {
  private static final Duration LIMIT = Duration.ofSeconds(10);
  private static final Duration WINDOW = Duration.ofMillis(300);

  /** A tenth of one core, which leaves room for the timers of idle servers. */
  private static final Duration IDLE_CPU_PER_WINDOW = WINDOW.dividedBy(10);

  private Settling() {}

  static void await(List<Lane> lanes) throws IOException, InterruptedException {
    Deadline deadline = new Deadline(LIMIT);
    while (!staysIdle(lanes)) {
      if (deadline.hasPassed()) {
        System.err.printf(
            "The contenders are still busy after %d s of rest; carrying on.%n", LIMIT.toSeconds());
        break;
      }
    }
    writeDirtyPages();
  }

  private static boolean staysIdle(List<Lane> lanes) throws InterruptedException {
    Duration before = cpuTime(lanes);
    Thread.sleep(WINDOW.toMillis());
    return cpuTime(lanes).minus(before).compareTo(IDLE_CPU_PER_WINDOW) <= 0;
  }

  private static Duration cpuTime(List<Lane> lanes) {
    return lanes.stream().map(Lane::cpuTime).reduce(Duration.ZERO, Duration::plus);
  }

  static void writeDirtyPages() throws IOException, InterruptedException {
    ChildProcess sync = new ChildProcess("sync", new ProcessBuilder("sync"));
    try {
      sync.awaitSuccess();
    } finally {
      sync.stop();
    }
  }
}
