package io.sluice.broker.cli;

import picocli.CommandLine.Parameters;

/** Names the group that a command works on. */
final class GroupArguments {
  @Parameters(index = "0", paramLabel = "TOPIC", description = "The topic.")
  String topic = "";

  @Parameters(index = "1", paramLabel = "GROUP", description = "The group.")
  String name = "";
}
