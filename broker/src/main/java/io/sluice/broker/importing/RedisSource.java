package io.sluice.broker.importing;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** One database of a Redis or Valkey. Nothing in this package sends it a command that writes. */
public final class RedisSource implements AutoCloseable {
  private static final int SCAN_COUNT = 1000;
  private static final String NOT_PERMITTED = "not permitted";
  private static final String TOO_LONG = "name too long";

  /** Well above what a topic's name may be, so that such a stream gets an error of its own. */
  private static final int MAX_KEY_BYTES = 16 << 10;

  private static final int MAX_INFO_BYTES = 1 << 20;
  private static final Pattern DATABASE_IN_USE = Pattern.compile("(?m)^db(\\d{1,9}):keys=[1-9]");

  /** The keys that match a pattern: the streams, and how many there are of each other kind. */
  record Keys(NavigableSet<ByteString> streams, Map<String, Long> others) {
    /** Counts the keys whose type is unknown, any of which may be a stream. */
    long unread() {
      return others.getOrDefault(NOT_PERMITTED, 0L) + others.getOrDefault(TOO_LONG, 0L);
    }
  }

  private final RedisAddress address;
  private final @Nullable SSLContext tls;
  private @Nullable RedisConnection connection;
  private boolean wasReplica;

  public RedisSource(RedisAddress address, @Nullable SSLContext tls) {
    this.address = address;
    this.tls = tls;
  }

  String origin() {
    return address.origin();
  }

  RedisConnection connection() {
    if (connection == null) {
      connection = new RedisConnection(address, tls);
      logIn(connection);
      greet(connection);
      if (address.database() != 0) {
        connection.send("SELECT", address.database()).skip(1);
      }
    }
    return connection;
  }

  private void logIn(RedisConnection redis) {
    try {
      if (!address.user().isEmpty()) {
        redis.send("AUTH", address.user(), address.password()).skip(1);
      } else if (!address.password().isEmpty()) {
        redis.send("AUTH", address.password()).skip(1);
      }
    } catch (RedisRefusal e) {
      throw new ImportFailure(
          "Redis at %s refused the login, with %s. Check the user and the password."
              .formatted(address, e.code()),
          null);
    }
  }

  /** Asks again, since a failover may have come during the run. */
  boolean isOrWasReplica() {
    greet(connection());
    return wasReplica;
  }

  /** Returns the other databases that have keys, or none if the user may not ask. */
  List<Integer> otherDatabases() {
    ByteString info;
    try {
      info = connection().send("INFO", "keyspace").bulk(MAX_INFO_BYTES);
    } catch (RedisRefusal e) {
      return List.of();
    }
    return DATABASE_IN_USE
        .matcher(info == null ? "" : info.toStringUtf8())
        .results()
        .map(line -> Integer.valueOf(line.group(1)))
        .filter(database -> database != address.database())
        .toList();
  }

  /** Requires a single node, and notes its role. HELLO, unlike INFO, is open to every user. */
  private void greet(RedisConnection redis) {
    String mode = "standalone";
    try {
      for (long left = redis.send("HELLO", 2).array(); left > 0; left -= 2) {
        switch (redis.text()) {
          case "mode" -> mode = redis.text();
          case "role" -> wasReplica |= !redis.text().equals("master");
          default -> redis.skip(1);
        }
      }
    } catch (RedisRefusal e) {
      throw switch (e.code()) {
        case "NOAUTH" ->
            new ImportFailure(
                "Redis at %s wants a login. Put it in the URL, or give --source-password-file."
                    .formatted(address),
                e);
        case "ERR" ->
            new ImportFailure(
                "The source must be Redis 6.2 or later, or Valkey. " + e.getMessage(), e);
        default -> e;
      };
    }
    if (mode.equals("cluster")) {
      throw new ImportFailure(
          "%s is a node of a Redis Cluster, and has only a part of its keys. Only a single Redis can be imported."
              .formatted(address),
          null);
    }
    if (mode.equals("sentinel")) {
      throw new ImportFailure(
          "%s is a Sentinel. Name the Redis that it watches.".formatted(address), null);
    }
  }

  Keys scan(String pattern, ImportProgress progress) {
    RedisConnection redis = connection();
    Keys keys =
        new Keys(new TreeSet<>(ByteString.unsignedLexicographicalComparator()), new TreeMap<>());
    String cursor = "0";
    do {
      redis.send("SCAN", cursor, "MATCH", pattern, "COUNT", SCAN_COUNT).array();
      cursor = redis.text();
      List<ByteString> page = new ArrayList<>();
      for (long left = redis.array(); left > 0; left--) {
        ByteString key = redis.bulk(MAX_KEY_BYTES);
        if (key == null) {
          keys.others.merge(TOO_LONG, 1L, Long::sum);
        } else {
          page.add(key);
        }
      }
      page.forEach(key -> redis.send("TYPE", key));
      for (ByteString key : page) {
        String type = type(redis);
        if (type.equals("stream")) {
          keys.streams.add(key);
        } else if (!type.equals("none")) {
          keys.others.merge(type, 1L, Long::sum);
        }
      }
      progress.show(() -> "Looking for streams: " + keys.streams.size());
    } while (!cursor.equals("0"));
    return keys;
  }

  /** Tells whether a key is known to hold no stream. */
  boolean lacksStream(ByteString key) {
    String type = type(connection().send("TYPE", key));
    return !type.equals("stream") && !type.equals(NOT_PERMITTED);
  }

  /** SCAN also shows the keys that the user may not read. */
  private static String type(RedisConnection redis) {
    try {
      return redis.text();
    } catch (RedisRefusal e) {
      if (e.code().equals("NOPERM")) {
        return NOT_PERMITTED;
      }
      throw e;
    }
  }

  /** Drops the connection, with any reply that is half read. The next use makes another. */
  void disconnect() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  @Override
  public void close() {
    disconnect();
  }
}
