package io.sluice.consumer;

import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Messages in the order of their arrival. A whole reply goes in or out at the cost of one. */
final class MessageQueue {
  private final ArrayDeque<List<Message>> replies = new ArrayDeque<>();

  /** How many of the first reply's messages are gone. */
  private int offset;

  private int size;

  int size() {
    return size;
  }

  void addLast(List<Message> messages) {
    if (!messages.isEmpty()) {
      replies.addLast(messages);
      size += messages.size();
    }
  }

  void addFirst(List<Message> messages) {
    if (offset > 0) {
      addFirst(removeReply());
    }
    if (!messages.isEmpty()) {
      replies.addFirst(messages);
      size += messages.size();
    }
  }

  @Nullable Message peek() {
    return size == 0 ? null : replies.getFirst().get(offset);
  }

  void remove() {
    size--;
    if (++offset == replies.getFirst().size()) {
      replies.removeFirst();
      offset = 0;
    }
  }

  /** Removes what is left of the first reply. */
  List<Message> removeReply() {
    List<Message> reply = replies.removeFirst();
    List<Message> rest = offset == 0 ? reply : reply.subList(offset, reply.size());
    offset = 0;
    size -= rest.size();
    return rest;
  }

  void forEach(Consumer<Message> action) {
    int from = offset;
    for (List<Message> reply : replies) {
      reply.subList(from, reply.size()).forEach(action);
      from = 0;
    }
  }

  void clear() {
    replies.clear();
    offset = 0;
    size = 0;
  }
}
