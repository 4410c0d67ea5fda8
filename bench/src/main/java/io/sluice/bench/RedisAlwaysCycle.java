package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.bench.RedisServer.Persistence;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol.Command;

/**
 * The cycle through a Redis stream, on Jedis's raw connection, which builds no result maps.
 *
 * <p>Each batch of XADDs is a transaction. Redis reads 16 KiB of a pipeline per turn of its loop
 * and syncs after every turn that wrote, so a bare pipeline would pay for many syncs where this
 * pays one.
 */
final class RedisAlwaysCycle implements CycleContender {
  private static final int BATCH_MESSAGES = 5000;
  private static final int BATCH_BYTES = 1 << 20;
  private static final int READ_COUNT = 10_000;
  private static final int TIMEOUT_MS = 60_000;
  private static final byte[] GROUP = bytes("g");
  private static final byte[] FIELD = bytes("v");
  private static final byte[] NEXT_ID = bytes("*");

  @Override
  public String name() {
    return Persistence.ALWAYS.contenderName;
  }

  @Override
  public String settings() {
    return "%s, XADD in MULTI batches of up to %d, two in flight, XREADGROUP COUNT %d, one XACK per read"
        .formatted(RedisServer.settings(Persistence.ALWAYS.flags()), BATCH_MESSAGES, READ_COUNT);
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws IOException {
    return RedisServer.start(workspace, dataDirectory, port, Persistence.ALWAYS.flags());
  }

  @Override
  public void tidyServer(int port) throws InterruptedException {
    RedisServer.compact(port);
  }

  @Override
  public Clients open(int port, String topic, Arrivals arrivals) {
    return new StreamClients(port, topic, arrivals);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private static final class StreamClients implements Clients {
    private final byte[] key;
    private final Arrivals arrivals;
    private final Connection producer;
    private final Connection consumer;
    private final byte[][] readArguments;
    private final AtomicLong publishes = new AtomicLong();
    private final AtomicLong acks = new AtomicLong();
    private final PollLoop polling;
    private int openBatchMessages;
    private int sentBatchMessages;

    StreamClients(int port, String topic, Arrivals arrivals) {
      this.arrivals = arrivals;
      key = bytes(topic);
      producer = connect(port);
      consumer = connect(port);
      readArguments =
          Stream.of(
                  "GROUP",
                  "g",
                  "c",
                  "COUNT",
                  Integer.toString(READ_COUNT),
                  "BLOCK",
                  "50",
                  "STREAMS",
                  topic,
                  ">")
              .map(RedisAlwaysCycle::bytes)
              .toArray(byte[][]::new);
      consumer.sendCommand(
          Command.XGROUP, bytes("CREATE"), key, GROUP, bytes("0"), bytes("MKSTREAM"));
      consumer.getOne();
      consumer.sendCommand(Command.XREADGROUP, readArguments);
      polling = new PollLoop(this::poll, arrivals);
    }

    @Override
    public void send(byte[] value) {
      if (openBatchMessages == 0) {
        producer.sendCommand(Command.MULTI);
      }
      producer.sendCommand(Command.XADD, key, NEXT_ID, FIELD, value);
      openBatchMessages++;
      if (openBatchMessages == BATCH_MESSAGES || openBatchMessages * value.length >= BATCH_BYTES) {
        endBatch();
      }
    }

    @Override
    public void flush() {
      if (openBatchMessages > 0) {
        endBatch();
      }
      confirmSentBatch();
    }

    @Override
    public long confirmedPublishes() {
      return publishes.get();
    }

    @Override
    public long confirmedAcks() {
      return acks.get();
    }

    @Override
    public void closeAndDelete() throws InterruptedException {
      polling.stop();
      consumer.close();
      try (Jedis redis = new Jedis(producer)) {
        redis.del(key);
      }
    }

    /** Waits only for the batch before, so Redis has work while the next one is being written. */
    private void endBatch() {
      producer.sendCommand(Command.EXEC);
      confirmSentBatch();
      sentBatchMessages = openBatchMessages;
      openBatchMessages = 0;
    }

    private void confirmSentBatch() {
      if (sentBatchMessages == 0) {
        return;
      }
      requireNoErrors(producer.getMany(1 + sentBatchMessages)); // OK, then QUEUED for each XADD.
      List<?> ids = (List<?>) producer.getOne();
      requireNoErrors(ids);
      publishes.addAndGet(ids.size());
      sentBatchMessages = 0;
    }

    private static void requireNoErrors(List<?> replies) {
      for (Object reply : replies) {
        if (reply instanceof RuntimeException error) {
          throw error;
        }
      }
    }

    /**
     * One read is always outstanding. The next travels with this one's XACK and shares its sync.
     */
    private void poll() {
      List<?> streams = (List<?>) consumer.getOne();
      if (streams == null) {
        consumer.sendCommand(Command.XREADGROUP, readArguments);
        return;
      }
      List<?> entries = second(streams.get(0));
      CommandArguments ack = new CommandArguments(Command.XACK).add(key).add(GROUP);
      for (Object entry : entries) {
        arrivals.record((byte[]) second(entry).get(1));
        ack.add((byte[]) ((List<?>) entry).get(0));
      }
      consumer.sendCommand(ack);
      consumer.sendCommand(Command.XREADGROUP, readArguments);
      acks.addAndGet(consumer.getIntegerReply());
    }

    /** A stream is a name and its entries; an entry is an ID and its fields. */
    private static List<?> second(Object pair) {
      return (List<?>) ((List<?>) pair).get(1);
    }

    private static Connection connect(int port) {
      Connection connection = new Connection(Loopback.HOST, port);
      connection.connect();
      connection.setSoTimeout(TIMEOUT_MS);
      return connection;
    }
  }
}
