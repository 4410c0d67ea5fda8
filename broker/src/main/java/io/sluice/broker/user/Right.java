package io.sluice.broker.user;

import io.sluice.broker.bytes.MalformedBytes;
import java.util.Locale;

/** What a grant allows. The codes are stored on disk, and never change. */
public enum Right {
  MONITOR(1),
  PUBLISH(2),
  CONSUME(3),
  ADMIN(4);

  final int code;

  Right(int code) {
    this.code = code;
  }

  static Right withCode(int code) {
    for (Right right : values()) {
      if (right.code == code) {
        return right;
      }
    }
    throw new MalformedBytes("right " + code + " is unknown");
  }

  public boolean includes(Right other) {
    return this == other || this == ADMIN || other == MONITOR;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
