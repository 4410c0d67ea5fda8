package io.sluice.broker.resp;

import io.sluice.broker.access.Access;
import io.sluice.broker.user.Right;

/** What a command needs of its client. It refuses by throwing, before the command has begun. */
@FunctionalInterface
interface Need {
  Need NOTHING = (command, args, client) -> {};

  Need LOGIN = (command, args, client) -> client.access();

  void check(Command command, Arguments args, Client client);

  /** The right on each key that the command names. */
  static Need onKeys(Right right) {
    return (command, args, client) -> {
      Access access = client.access();
      if (!access.allowsEverywhere(right)) {
        for (KeySpec keys : command.keys()) {
          keys.indexes(args).forEach(index -> access.require(right, args.name(index)));
        }
      }
    };
  }

  static Need everywhere(Right right) {
    return (command, args, client) -> client.access().requireEverywhere(right);
  }
}
