package io.sluice.bench;

import java.util.List;
import java.util.stream.Stream;

/** Many connections append to one stream. */
record AddWorkload(int pipelineDepth) implements RespWorkload {
  private static final int CONNECTIONS = 50;

  @Override
  public String description() {
    return "%d connections XADD to one stream. Each sends %d and waits for the replies."
        .formatted(CONNECTIONS, pipelineDepth);
  }

  @Override
  public Plan plan(String topic, int messages, PayloadPool payloads) {
    Outbox outbox = new Outbox(topic, messages, new EntryFormat(payloads));
    return new Plan(
        List.of(topic),
        List.of(),
        Stream.<Conversation>generate(() -> new AddPipeline(outbox, pipelineDepth))
            .limit(CONNECTIONS)
            .toList(),
        List.of(Exchanges.length(topic, messages)));
  }
}
