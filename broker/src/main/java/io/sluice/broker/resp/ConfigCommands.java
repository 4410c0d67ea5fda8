package io.sluice.broker.resp;

import io.sluice.broker.bytes.Glob;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.protocol.Limits;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** CONFIG: the Redis settings that mean something here. Only the size of nodes can be set. */
final class ConfigCommands {
  private static final String NODE_ENTRIES = "stream-node-max-entries";
  private static final String NODE_BYTES = "stream-node-max-bytes";
  private static final Pattern SIZE = Pattern.compile("(?i)([0-9]{1,18})([kmg]?)(b?)");

  private final Engine engine;
  private final IntSupplier port;

  ConfigCommands(Engine engine, IntSupplier port) {
    this.engine = engine;
    this.port = port;
  }

  void addTo(CommandTable.Section table) {
    String flags = "admin noscript loading stale";
    table.addParent("config", "Reads and changes settings.");
    table
        .add("config|get", -3, this::get)
        .flags(flags)
        .takes("pattern...")
        .needs(Need.LOGIN)
        .does("Gives the settings that match.");
    table
        .add("config|set", -4, this::set)
        .flags(flags)
        .takes("<name value>...")
        .does("Changes settings until the next restart.");
  }

  private Map<String, Object> settings() {
    NodeLimits nodes = engine.databases().nodeLimits();
    Map<String, Object> all = new TreeMap<>();
    all.put(NODE_ENTRIES, nodes.maxEntries());
    all.put(NODE_BYTES, nodes.maxBytes());
    all.put("stream-idmp-duration", IdempotentIds.Window.DEFAULT.seconds());
    all.put("stream-idmp-maxsize", IdempotentIds.Window.DEFAULT.maxPerProducer());
    all.put("appendonly", "yes");
    all.put(
        "appendfsync", engine.storageFigures().files().syncsEveryFrame() ? "always" : "everysec");
    all.put("save", "");
    all.put("cluster-enabled", "no");
    all.put("databases", Limits.DATABASES);
    all.put("latency-monitor-threshold", 0);
    all.put("maxclients", engine.limits().connections());
    all.put("maxmemory", engine.budget().limitBytes());
    all.put("maxmemory-policy", "noeviction");
    all.put("notify-keyspace-events", "");
    all.put("port", port.getAsInt());
    all.put("proto-max-bulk-len", engine.limits().commandBytes());
    all.put("timeout", 0);
    return all;
  }

  /** As in Redis, a setting that is named outright comes back spelt as it was asked for. */
  private void get(Arguments args, Client client) {
    Map<String, Object> settings = settings();
    Map<String, String> spellings = new LinkedHashMap<>();
    for (int i = 2; i < args.count(); i++) {
      String asked = args.text(i);
      Glob pattern = new Glob(asked.toLowerCase(Locale.ROOT));
      for (String name : settings.keySet()) {
        if (pattern.matches(Name.of(name))) {
          spellings.putIfAbsent(name, name.equalsIgnoreCase(asked) ? asked : name);
        }
      }
    }
    client.out().map(spellings.size());
    spellings.forEach(
        (name, spelling) -> client.out().field(spelling).bulk(String.valueOf(settings.get(name))));
  }

  private void set(Arguments args, Client client) {
    if (args.count() % 2 != 0) {
      throw RespError.syntax();
    }
    Map<String, Integer> valueIndexes = new LinkedHashMap<>();
    for (int i = 2; i < args.count(); i += 2) {
      String name = args.quote(i).toLowerCase(Locale.ROOT);
      if (!settings().containsKey(name)) {
        throw new RespError(
            "ERR Unknown option or number of arguments for CONFIG SET - '" + args.quote(i) + "'");
      }
      if (!name.equals(NODE_ENTRIES) && !name.equals(NODE_BYTES)) {
        throw failed(args.quote(i), "can't set immutable config");
      }
      if (valueIndexes.put(name, i + 1) != null) {
        throw failed(args.quote(i), "duplicate parameter");
      }
    }
    NodeLimits nodes = engine.databases().nodeLimits();
    for (Map.Entry<String, Integer> change : valueIndexes.entrySet()) {
      nodes =
          change.getKey().equals(NODE_ENTRIES)
              ? new NodeLimits(entries(args, change.getValue()), nodes.maxBytes())
              : new NodeLimits(nodes.maxEntries(), bytes(args.quote(change.getValue())));
    }
    engine.databases().setNodeLimits(nodes);
    client.out().ok();
  }

  private static long entries(Arguments args, int index) {
    long entries =
        args.integer(
            index, failed(NODE_ENTRIES, "argument couldn't be parsed into an integer").text());
    if (entries < 0) {
      throw failed(NODE_ENTRIES, "argument must be between 0 and " + Long.MAX_VALUE + " inclusive");
    }
    return entries;
  }

  /** Reads a size, in which {@code 1k} is 1,000 and {@code 1kb} is 1,024. */
  private static long bytes(String text) {
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      throw failed(NODE_BYTES, "argument must be a memory value");
    }
    int power =
        size.group(2).isEmpty() ? 0 : 1 + "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT));
    long unit = (long) Math.pow(size.group(3).isEmpty() ? 1000 : 1024, power);
    long count = Long.parseLong(size.group(1));
    if (count > Long.MAX_VALUE / unit) {
      throw failed(NODE_BYTES, "argument must be between 0 and " + Long.MAX_VALUE + " inclusive");
    }
    return count * unit;
  }

  private static RespError failed(String name, String problem) {
    return new RespError(
        "ERR CONFIG SET failed (possibly related to argument '%s') - %s".formatted(name, problem));
  }
}
