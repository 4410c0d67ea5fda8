package io.sluice.broker.metrics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryUsage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * What is reported of the JVM and the process, under the names that Prometheus's Java client uses.
 * It is read off the loop.
 */
final class ProcessFigures {
  private static final Path LINUX_STATUS = Path.of("/proc/self/status");
  private static final String RESIDENT = "VmRSS:";

  private ProcessFigures() {}

  static void read(MetricText text) {
    memory(text);
    collections(text);
    text.gauge(
        "jvm_threads_current",
        ManagementFactory.getThreadMXBean().getThreadCount(),
        "Live threads.");
    text.gauge(
        "process_start_time_seconds",
        ManagementFactory.getRuntimeMXBean().getStartTime() / 1e3,
        "When the process started, in Unix time.");
    if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system) {
      text.counter("process_cpu_seconds_total", system.getProcessCpuTime() / 1e9, "CPU time used.");
      text.gauge(
          "process_open_fds", system.getOpenFileDescriptorCount(), "Open files and sockets.");
      text.gauge(
          "process_max_fds",
          system.getMaxFileDescriptorCount(),
          "The limit on open files and sockets.");
    }
    if (Files.isReadable(LINUX_STATUS)) {
      residentMemory(text);
    }
  }

  private static void memory(MetricText text) {
    text.gauges("jvm_memory_used_bytes", "area", byArea(MemoryUsage::getUsed), "Memory in use.");
    text.gauges(
        "jvm_memory_committed_bytes",
        "area",
        byArea(MemoryUsage::getCommitted),
        "Memory that the JVM has taken from the system.");
    text.gauges(
        "jvm_memory_max_bytes", "area", byArea(MemoryUsage::getMax), "The limit on memory, or -1.");
    text.gauges(
        "jvm_buffer_pool_used_bytes",
        "pool",
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .collect(toMap(BufferPoolMXBean::getName, BufferPoolMXBean::getMemoryUsed)),
        "Memory in buffers outside the heap.");
  }

  private static Map<String, Long> byArea(ToLongFunction<MemoryUsage> figure) {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    return Map.of(
        "heap", figure.applyAsLong(memory.getHeapMemoryUsage()),
        "nonheap", figure.applyAsLong(memory.getNonHeapMemoryUsage()));
  }

  private static void collections(MetricText text) {
    String name = "jvm_gc_collection_seconds";
    text.family(name, "summary", "The time spent in each garbage collector.");
    for (GarbageCollectorMXBean gc : ManagementFactory.getGarbageCollectorMXBeans()) {
      text.sample(name + "_count")
          .label("gc", gc.getName())
          .value((double) gc.getCollectionCount());
      text.sample(name + "_sum").label("gc", gc.getName()).value(gc.getCollectionTime() / 1e3);
    }
  }

  private static void residentMemory(MetricText text) {
    try {
      for (String line : Files.readAllLines(LINUX_STATUS, ISO_8859_1)) {
        if (line.startsWith(RESIDENT)) {
          long kibibytes = Long.parseLong(line.replaceAll("\\D", ""));
          text.gauge(
              "process_resident_memory_bytes",
              kibibytes << 10,
              "The resident size of the process.");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
