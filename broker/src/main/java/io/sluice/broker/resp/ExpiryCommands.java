package io.sluice.broker.resp;

import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.user.Right;
import java.util.HashSet;
import java.util.Set;

/** The commands that set, read and remove the time at which a stream is deleted. */
final class ExpiryCommands {
  private static final long NO_KEY = -2;

  /** A way to write a time: its unit, and whether it counts from now or from 1970. */
  private enum Form {
    SECONDS_LEFT("expire", "ttl", 1000, true, "seconds"),
    MILLISECONDS_LEFT("pexpire", "pttl", 1, true, "milliseconds"),
    UNIX_SECONDS("expireat", "expiretime", 1000, false, "unix-seconds"),
    UNIX_MILLISECONDS("pexpireat", "pexpiretime", 1, false, "unix-milliseconds");

    final String setter;
    final String getter;
    final long unitMs;
    final boolean fromNow;
    final String unit;

    Form(String setter, String getter, long unitMs, boolean fromNow, String unit) {
      this.setter = setter;
      this.getter = getter;
      this.unitMs = unitMs;
      this.fromNow = fromNow;
      this.unit = unit;
    }

    long originMs(Client client) {
      return fromNow ? client.nowMs() : 0;
    }
  }

  private ExpiryCommands() {}

  static void addTo(CommandTable.Section table) {
    for (Form form : Form.values()) {
      table
          .add(form.setter, -3, (args, client) -> set(form, args, client))
          .flags("write fast")
          .takes("key " + form.unit + " [NX|XX|GT|LT]", "RW update")
          .needs(Right.ADMIN)
          .does("Sets when a stream is deleted.");
      table
          .add(form.getter, 2, (args, client) -> get(form, args, client))
          .flags("readonly fast")
          .takes("key", "RO access")
          .needs(Right.MONITOR)
          .does("Tells when a stream is deleted, in " + form.unit + ".");
    }
    table
        .add("persist", 2, ExpiryCommands::persist)
        .flags("write fast")
        .takes("key", "RW update")
        .needs(Right.ADMIN)
        .does("Stops a stream from expiring.");
  }

  private static void set(Form form, Arguments args, Client client) {
    Set<String> conditions = conditions(args);
    long atMs;
    try {
      atMs = Math.addExact(Math.multiplyExact(args.integer(2), form.unitMs), form.originMs(client));
    } catch (ArithmeticException e) {
      throw new RespError("ERR invalid expire time in '" + form.setter + "' command");
    }
    Keyspace keyspace = client.keyspace();
    Stream stream = keyspace.get(args.name(1));
    if (stream == null || !allow(conditions, keyspace.expiresAtMs(stream), atMs)) {
      client.out().integer(0);
      return;
    }
    if (atMs <= client.nowMs()) {
      keyspace.delete(stream.key());
    } else {
      keyspace.setExpiry(stream, atMs);
    }
    client.out().integer(1);
  }

  private static Set<String> conditions(Arguments args) {
    Set<String> conditions = new HashSet<>();
    for (int i = 3; i < args.count(); i++) {
      switch (args.keyword(i)) {
        case "NX", "XX", "GT", "LT" -> conditions.add(args.keyword(i));
        default -> throw new RespError("ERR Unsupported option " + args.quote(i));
      }
    }
    if (conditions.contains("NX") && conditions.size() > 1) {
      throw new RespError("ERR NX and XX, GT or LT options at the same time are not compatible");
    }
    if (conditions.contains("GT") && conditions.contains("LT")) {
      throw new RespError("ERR GT and LT options at the same time are not compatible");
    }
    return conditions;
  }

  /** No expiry counts as the latest of all. */
  private static boolean allow(Set<String> conditions, long oldMs, long newMs) {
    boolean expires = oldMs != Keyspace.NO_EXPIRY;
    return conditions.stream()
        .allMatch(
            condition ->
                switch (condition) {
                  case "NX" -> !expires;
                  case "XX" -> expires;
                  case "GT" -> expires && newMs > oldMs;
                  default -> !expires || newMs < oldMs;
                });
  }

  private static void get(Form form, Arguments args, Client client) {
    Stream stream = client.keyspace().get(args.name(1));
    long atMs = stream == null ? NO_KEY : client.keyspace().expiresAtMs(stream);
    long roundedUp = atMs - form.originMs(client) + form.unitMs / 2;
    client.out().integer(atMs < 0 ? atMs : Long.divideUnsigned(roundedUp, form.unitMs));
  }

  private static void persist(Arguments args, Client client) {
    Keyspace keyspace = client.keyspace();
    Stream stream = keyspace.get(args.name(1));
    if (stream == null || keyspace.expiresAtMs(stream) == Keyspace.NO_EXPIRY) {
      client.out().integer(0);
    } else {
      keyspace.setExpiry(stream, Keyspace.NO_EXPIRY);
      client.out().integer(1);
    }
  }
}
