package io.sluice.consumer;

import java.util.ArrayList;
import java.util.List;

/** A run that is being put together. */
final class Draft {
  final List<Message> messages = new ArrayList<>(1);
  final List<KeyLines.Line> lines = new ArrayList<>(1);
  private final int maxMessages;

  Draft(int maxMessages) {
    this.maxMessages = maxMessages;
  }

  /** A message that has failed before goes alone, so that it cannot fail others with it again. */
  boolean takes(Message message) {
    return messages.isEmpty()
        || (messages.size() < maxMessages
            && message.failures() == 0
            && messages.get(0).failures() == 0);
  }
}
