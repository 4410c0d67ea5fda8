package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.user.PasswordHash;
import io.sluice.broker.user.User;
import java.util.List;

/** All of an engine's state that recovery must bring back, as text to compare. */
public final class StateText {
  private StateText() {}

  /** Replay may remember a producer for longer, so this suits only runs of a few minutes. */
  public static String of(Engine engine) {
    return ofStreams(engine) + engine.state().producers().histories();
  }

  public static String ofStreams(Engine engine) {
    StringBuilder text = new StringBuilder();
    for (User user : engine.state().users().all().values()) {
      PasswordHash password = user.password();
      text.append(
          List.of(
              user.name(),
              user.grants(),
              password == null
                  ? ""
                  : List.of(password.iterations(), password.salt(), password.hash())));
    }
    for (Keyspace keyspace : engine.databases().all()) {
      keyspace
          .layouts()
          .all()
          .values()
          .forEach(
              layout ->
                  text.append(List.of(layout.topic(), layout.partitions(), layout.growths())));
      keyspace.streams().values().forEach(stream -> describe(keyspace, stream, text));
    }
    return text.toString();
  }

  private static void describe(Keyspace keyspace, Stream stream, StringBuilder text) {
    // Asking as of time 0 forgets nothing.
    IdempotentIds.Report tokens = stream.idempotenceReport(0);
    text.append(
            List.of(
                stream.database(),
                keyspace.expiresAtMs(stream),
                tokens.window(),
                tokens.tokens(),
                tokens.producers(),
                tokens.added(),
                tokens.duplicates(),
                stream.key(),
                stream.lastId(),
                stream.entriesAdded(),
                stream.maxDeletedId(),
                stream.retention(),
                stream.origin(),
                stream.timetable() == null ? "" : stream.timetable().mark(),
                stream.nodeCount()))
        .append('\n');
    Ranges.forward(
        stream,
        EntryId.MIN,
        EntryId.MAX,
        Long.MAX_VALUE,
        (entry, count) -> {
          entry.nextField();
          text.append(entry.id())
              .append(new String(entry.bytes(), entry.valueOffset(), entry.valueLength(), UTF_8))
              .append('\n');
          return true;
        });
    stream.groups().values().forEach(group -> describe(group, text));
  }

  private static void describe(Group group, StringBuilder text) {
    text.append(
        List.of(
            group.name(),
            group.position(),
            group.entriesRead(),
            group.lag(),
            group.hasPolicy(),
            group.policy(),
            group.isPaused(),
            group.returned().memoryBytes()));
    group
        .consumers()
        .values()
        .forEach(c -> text.append(List.of(c.name(), c.pendingCount(), c.activeAtMs())));
    group
        .pending()
        .forEach(
            EntryId.MIN,
            EntryId.MAX,
            PendingFilter.ALL,
            Long.MAX_VALUE,
            (id, held) -> {
              Object owner = held.owner() == null ? "nobody" : held.owner().name();
              text.append(
                  List.of(
                      id,
                      owner,
                      held.deliveredAtMs(),
                      held.count(),
                      held.dueAtMs(),
                      held.turn(),
                      held.failures()));
              return true;
            });
  }
}
