package io.sluice.broker.resp;

import io.sluice.broker.access.Access;
import io.sluice.broker.access.Login;
import io.sluice.broker.access.Peer;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.ColdReads;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Watches;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Topics;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** One Redis client as its commands see it: what it has chosen, queued, watched or waits for. */
final class Client {
  /** The connection beneath. */
  interface Wire {
    String remoteAddress();

    String localAddress();

    long inputBytes();

    long outputBytes();

    /** Sends what has been written, and goes on with the commands that have waited. */
    void unblocked();

    /** Goes on at once with the command that was put off. */
    void runPutOff();

    /** Runs no further command, and closes once the replies so far have been sent. */
    void closeAfterReplies();

    /** The same, from outside its own commands: one that waits gets no reply. */
    void hangUp();

    /** Closes at once. */
    void abort();
  }

  final long id;
  final long connectedAtMs;
  final Wire wire;
  final Peer peer;
  String name = "";
  String libraryName = "";
  String libraryVersion = "";
  long activeAtMs;
  @Nullable Command lastCommand;

  /** The commands since MULTI. */
  @Nullable Transaction transaction;

  /** The command that holds back its later ones. */
  @Nullable BlockedCommand blocked;

  /** The command that is waiting for the disk or a hash, and comes before any other. */
  @Nullable Arguments putOff;

  @Nullable Future<Login> pendingLogin;

  final ColdReads.Waiter waiter;

  /** Inside EXEC a command never blocks, but answers as if its wait had run out. */
  boolean inExec;

  /** Whether a command of this EXEC has been refused or cut short, at a limit or by damage. */
  boolean reachedLimit;

  private final Engine engine;
  private final RespWriter out;
  private final Runnable onRevoked;
  private Topics topics;
  private @Nullable Access access;
  private Watches.@Nullable Watch watch;

  Client(long id, Engine engine, Wire wire, Peer peer, RespWriter out) {
    this.peer = peer;
    this.onRevoked = wire::hangUp;
    this.id = id;
    this.engine = engine;
    this.wire = wire;
    this.out = out;
    this.waiter = engine.coldReads().newWaiter(this::blocksLoaded);
    this.topics = engine.topics(0);
    this.connectedAtMs = engine.nowMs();
    this.activeAtMs = connectedAtMs;
  }

  private void blocksLoaded() {
    if (blocked == null) {
      wire.runPutOff();
    } else {
      engine.run(blocked::tryAgain);
    }
  }

  /** Begins to work out what a command needs from the disk. */
  Prefetch prefetch() {
    return new Prefetch(engine.limits().replyBytes());
  }

  Engine engine() {
    return engine;
  }

  long nowMs() {
    return engine.nowMs();
  }

  RespWriter out() {
    return out;
  }

  Topics topics() {
    return topics;
  }

  Keyspace keyspace() {
    return topics.keyspace();
  }

  void select(int database) {
    topics = engine.topics(database);
    if (access != null) {
      access = new Access(access.login(), topics);
    }
  }

  /** Null logs it out. */
  void logInAs(@Nullable Login login) {
    if (access != null) {
      access.login().removeHolder(onRevoked);
    }
    access = login == null ? null : new Access(login, topics);
    if (login != null) {
      login.addHolder(onRevoked);
    }
  }

  boolean isLoggedIn() {
    return access != null;
  }

  boolean isLoggingIn() {
    return pendingLogin != null && !pendingLogin.isComplete();
  }

  /** Returns what it may do, or refuses if it has not logged in. */
  Access access() {
    if (access == null) {
      throw new RespError("NOAUTH Authentication required.");
    }
    return access;
  }

  String userName() {
    String user = access == null ? "" : access.login().user().name();
    return user.isEmpty() ? LoginCommands.DEFAULT_USER : user;
  }

  /** Returns the stream that an argument names, or refuses. */
  Stream stream(Arguments args, int keyIndex) {
    Stream stream = keyspace().get(args.name(keyIndex));
    if (stream == null) {
      throw RespError.noKey();
    }
    return stream;
  }

  /** Returns the group that a command's first two arguments name, or refuses. */
  Group group(Arguments args) {
    Group group = keyspace().group(args.name(1), args.name(2));
    if (group == null) {
      throw RespError.noKeyOrGroup(args.name(1), args.name(2), "");
    }
    return group;
  }

  void watch(Name key) {
    if (watch == null) {
      watch = engine.watches().open();
    }
    watch.add(keyspace(), key);
  }

  int watchedKeys() {
    return watch == null ? 0 : watch.size();
  }

  boolean watchedKeyChanged() {
    return watch != null && watch.isBroken(engine.databases());
  }

  void unwatch() {
    if (watch != null) {
      watch.close();
      watch = null;
    }
  }

  /** Forgets the transaction and the watched keys. */
  void endTransaction() {
    transaction = null;
    unwatch();
  }

  /** Returns the memory that it holds in queued commands, watched keys and a command that waits. */
  long memoryBytes() {
    return (transaction == null ? 0 : transaction.memoryBytes())
        + (putOff == null ? 0 : putOff.spanBytes() + putOff.indexBytes())
        + (watch == null ? 0 : watch.memoryBytes())
        + (blocked == null ? 0 : blocked.memoryBytes());
  }

  /** Lets go of everything. A read that it was blocked in takes nothing. */
  void disconnected() {
    if (access != null) {
      access.login().removeHolder(onRevoked);
    }
    endTransaction();
    waiter.cancel();
    putOff = null;
    if (blocked != null) {
      blocked.abandon();
    }
  }
}
