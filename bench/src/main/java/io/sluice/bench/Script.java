package io.sluice.bench;

import java.util.List;

/** A conversation whose every byte is known beforehand. */
final class Script implements Conversation {
  private final List<Exchange> exchanges;
  private int answered;
  private int heardParts;

  Script(List<Exchange> exchanges) {
    this.exchanges = exchanges;
  }

  @Override
  public boolean ask(RespBuffer out) {
    if (answered == exchanges.size()) {
      return false;
    }
    out.put(exchanges.get(answered).request);
    heardParts = 0;
    return true;
  }

  @Override
  public boolean hear(ReplyScanner in) {
    Exchange exchange = exchanges.get(answered);
    try {
      for (; heardParts < exchange.reply.size(); heardParts++) {
        if (!in.expect(exchange.reply.get(heardParts))) {
          return false;
        }
      }
    } catch (BenchFailure e) {
      throw new BenchFailure(exchange.label + ": " + e.getMessage(), e);
    }
    answered++;
    return true;
  }
}
