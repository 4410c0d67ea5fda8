package io.sluice.bench;

import java.util.List;

/** A request and the only reply that is right for it. */
final class Exchange {
  /** Names the request in an error. */
  final String label;

  final byte[] request;

  /** In parts, so that exchanges can share a large one. */
  final List<byte[]> reply;

  Exchange(String label, RespBuffer request, List<byte[]> reply) {
    this.label = label;
    this.request = request.toBytes();
    this.reply = reply;
  }

  static Exchange of(List<byte[]> reply, Object... command) {
    return new Exchange(command[0].toString(), new RespBuffer().command(command), reply);
  }

  static Exchange of(RespBuffer reply, Object... command) {
    return of(List.of(reply.toBytes()), command);
  }
}
