package io.sluice.consumer;

import io.sluice.client.Header;
import io.sluice.client.OutgoingMessage;
import java.util.List;

/** The W3C trace context and baggage, which follow a message into what it causes. */
final class TraceHeaders {
  private TraceHeaders() {}

  static List<Header> among(List<Header> headers) {
    return headers.stream().filter(header -> isContext(header) || isBaggage(header)).toList();
  }

  /** Adds the input's to each output that has not set its own. */
  static List<OutgoingMessage> passOn(Message input, List<OutgoingMessage> outputs) {
    List<Header> trace = input.traceHeaders();
    return trace.isEmpty() ? outputs : outputs.stream().map(each -> adding(trace, each)).toList();
  }

  private static OutgoingMessage adding(List<Header> trace, OutgoingMessage output) {
    // A state means nothing beside another parent, so the two go together.
    boolean ownContext = output.headers().stream().anyMatch(TraceHeaders::isContext);
    boolean ownBaggage = output.headers().stream().anyMatch(TraceHeaders::isBaggage);
    return output.withHeaders(
        trace.stream().filter(header -> !(isContext(header) ? ownContext : ownBaggage)).toList());
  }

  private static boolean isContext(Header header) {
    String name = header.name();
    return name.equalsIgnoreCase("traceparent") || name.equalsIgnoreCase("tracestate");
  }

  private static boolean isBaggage(Header header) {
    return header.name().equalsIgnoreCase("baggage");
  }
}
