package io.sluice.broker.parity;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A few hundred random commands that start from an empty server and depend only on the seed. */
final class Episode {
  private static final int LENGTH = 300;
  private static final int[] NODE_ENTRIES = {1, 2, 3, 5, 100};

  private final Random random;
  private final Arguments arguments;
  private final Mutations mutations;
  private final int protocol;
  private final int nodeEntries;
  private final int mutationOdds;
  private final List<Command> commands = new ArrayList<>();
  private Steering redis;

  Episode(long seed) {
    // Neighbouring seeds would give nearly the same first draws.
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    arguments = new Arguments(random);
    mutations = new Mutations(random);
    protocol = 2 + Math.floorMod(seed, 2);
    nodeEntries = NODE_ENTRIES[random.nextInt(NODE_ENTRIES.length)];
    mutationOdds = random.nextBoolean() ? 3 : 10;
  }

  int protocol() {
    return protocol;
  }

  List<Command> opening() {
    List<Command> opening = new ArrayList<>();
    opening.add(Command.supporting(0, "FLUSHALL"));
    opening.add(
        Command.supporting(
            0,
            "CONFIG",
            "SET",
            "stream-node-max-entries",
            Integer.toString(nodeEntries),
            "stream-node-max-bytes",
            "4096"));
    if (protocol == 3) {
      opening.add(Command.supporting(0, "HELLO", "3"));
      opening.add(Command.supporting(1, "HELLO", "3"));
    }
    return opening;
  }

  /** Draws each command in the light of Redis's replies so far, and returns those it was sent. */
  List<Command> improvise(Steering steering) {
    redis = steering;
    for (String key : arguments.keys()) {
      for (String group : arguments.groups().subList(0, random.nextInt(3) == 0 ? 1 : 2)) {
        send(Command.supporting(0, "XGROUP", "CREATE", key, group, "0", "MKSTREAM"));
      }
    }
    while (commands.size() < LENGTH) {
      switch (random.nextInt(100)) {
        case 0, 1 -> transaction();
        case 2 -> askForKeys();
        default -> sendAny(0, 1);
      }
    }
    inspect();
    return commands;
  }

  private void transaction() {
    if (random.nextBoolean()) {
      send(0, "WATCH Key? [Key?] [Spare?]");
      sendAny(random.nextInt(4) == 0 ? 0 : 1, random.nextInt(3));
    }
    send(0, "MULTI");
    sendAny(0, random.nextInt(6));
    if (random.nextInt(3) == 0) {
      send(
          0,
          "{XREAD BLOCK 0 STREAMS Key? From?|XREADGROUP GROUP Group? Consumer? BLOCK 0 STREAMS Key? >|MULTI}");
    }
    if (random.nextInt(6) == 0) {
      sendAny(1, 2);
    }
    send(0, "{EXEC|EXEC|EXEC|EXEC|EXEC|DISCARD}");
  }

  private void askForKeys() {
    List<String> words = new ArrayList<>(List.of("COMMAND", "GETKEYS"));
    words.addAll(words(Forms.draw(random)));
    send(new Command(0, words, true));
  }

  /** Shows differences in state that no reply happened to. */
  private void inspect() {
    send(Command.supporting(0, "DISCARD"));
    for (String database : List.of("0", "1")) {
      send(Command.supporting(0, "SELECT", database));
      send(Command.supporting(0, "KEYS", "*"));
      List<String> keys = new ArrayList<>(arguments.keys());
      keys.add("spare");
      for (String key : keys) {
        send(Command.supporting(0, "XINFO", "STREAM", key, "FULL", "COUNT", "0"));
        send(Command.supporting(0, "PEXPIRETIME", key));
      }
    }
  }

  private void sendAny(int connection, int count) {
    for (int i = 0; i < count; i++) {
      send(connection, Forms.draw(random));
    }
  }

  private void send(int connection, String form) {
    send(new Command(connection, words(form), true));
  }

  private void send(Command command) {
    Reply reply = redis.send(command);
    if (reply != null) {
      commands.add(command);
      arguments.learn(command, reply);
    }
  }

  private List<String> words(String form) {
    List<String> words = Forms.expand(form, random);
    words.replaceAll(arguments::fill);
    // Redis has many more settings and CLIENT subcommands than Sluice.
    if (!form.startsWith("CONFIG")) {
      for (int odds = mutationOdds; random.nextInt(odds) == 0; odds = 4) {
        mutations.apply(words, form.startsWith("CLIENT") ? 2 : 1);
      }
    }
    return words;
  }
}
