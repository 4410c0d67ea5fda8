package io.sluice.broker.resp;

import io.sluice.broker.engine.BlockedReader;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Interest;
import io.sluice.broker.resp.ReadRequest.Source;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.StreamKey;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.user.Right;
import java.util.List;

/**
 * One XREAD or XREADGROUP, from its start until it is answered. It looks its keys up afresh at each
 * try, so it follows a key that another stream has taken over.
 */
final class StreamRead extends BlockedCommand implements BlockedReader {
  private static final String OPTIONS =
      "[COUNT count] [MAXCOUNT count] [MAXSIZE bytes] [BLOCK milliseconds]";

  /** A key's places in the request and in line. */
  private static final int SOURCE_BYTES = 512;

  private static final long FULL_BROKER_RETRY_MS = 100;

  private final Engine engine;
  private final ReadRequest request;
  private Runnable stopListening = () -> {};
  private long memoryBytes;

  private StreamRead(Client client, ReadRequest request) {
    super(client);
    this.engine = client.engine();
    this.request = request;
  }

  static void addTo(CommandTable.Section table) {
    table
        .add("xread", -4, (args, client) -> start(args, client, false))
        .flags("readonly blocking movablekeys")
        .takes(OPTIONS + " STREAMS key... id...", "RO access")
        .needs(Right.CONSUME)
        .does("Reads or waits for entries after an ID.");
    table
        .add("xreadgroup", -7, (args, client) -> start(args, client, true))
        .flags("write blocking movablekeys")
        .takes(
            "GROUP group consumer "
                + OPTIONS
                + " [CLAIM min-idle-time] [NOACK] STREAMS key... id...",
            "RO access")
        .needs(Right.CONSUME)
        .does("Reads or waits for entries as one of a group's consumers.");
  }

  private static void start(Arguments args, Client client, boolean inGroup) {
    ReadRequest request = new ReadRequest(args, inGroup, client.keyspace(), client.nowMs());
    client.out().requireRoom();
    StreamRead read = new StreamRead(client, request);
    if (read.tryToAnswer()) {
      return;
    }
    if (request.blockMs == ReadRequest.ABSENT) {
      read.replyEmpty();
    } else if (read.block(request.blockMs)) {
      read.memoryBytes = args.spanBytes() + (long) SOURCE_BYTES * request.sources.size();
      read.listen();
    }
  }

  @Override
  public void wake() {
    client.out().beginReply();
    int start = client.out().length();
    try {
      if (!client.waiter.attempt(this::answerOrListen)) {
        client.out().rewindTo(start);
        client.out().recycleIfEmpty();
      }
    } catch (RespError noGroup) {
      fail(noGroup);
    } catch (BrokerException refusal) {
      client.out().rewindTo(start);
      fail(RespError.of(refusal));
    }
  }

  @Override
  void tryAgain() {
    wake();
  }

  private void answerOrListen() {
    if (tryToAnswer()) {
      finish();
    } else {
      client.out().recycleIfEmpty();
      listen();
    }
  }

  @Override
  void replyEmpty() {
    client.out().nilArray();
  }

  @Override
  void stopWaiting() {
    stopListening.run();
  }

  @Override
  long memoryBytes() {
    return memoryBytes;
  }

  private boolean tryToAnswer() {
    // While it waits, a key may become part of a topic that is not this user's.
    request.sources.forEach(source -> client.access().require(Right.CONSUME, source.key()));
    if (request.group != null) {
      // Every group is found before any delivers, since an error must take nothing with it.
      request.sources.forEach(source -> request.groupIn(client.keyspace(), source.key()));
    }
    if (new ReadReply(request, client).write()) {
      return true;
    }
    // Some clients stop for good at their first error, so a read that may wait for room does.
    if ((request.blockMs == ReadRequest.ABSENT || client.inExec) && aGroupLacksRoom()) {
      engine.budget().admitDelivery();
    }
    return false;
  }

  private void listen() {
    if (aGroupLacksRoom()) {
      stopListening =
          engine.loop().schedule(FULL_BROKER_RETRY_MS, () -> engine.run(this::wake))::cancel;
    } else {
      List<Interest> interests = request.sources.stream().map(this::interestIn).toList();
      stopListening = engine.blockedReaders().block(this, interests)::cancel;
    }
  }

  private boolean aGroupLacksRoom() {
    for (int i = 0; request.group != null && i < request.sources.size(); i++) {
      Group group = request.groupIn(client.keyspace(), request.sources.get(i).key());
      if (!engine.budget().hasRoomForDelivery(group)) {
        return true;
      }
    }
    return false;
  }

  private Interest interestIn(Source source) {
    if (request.group == null) {
      return new Interest.Tail(
          new StreamKey(client.keyspace().database(), source.key()), source.after());
    }
    Group group = request.groupIn(client.keyspace(), source.key());
    return request.minIdleMs == ReadRequest.ABSENT
        ? new Interest.New(group, request.consumer)
        : new Interest.NewOrIdle(group, request.consumer, request.minIdleMs);
  }
}
