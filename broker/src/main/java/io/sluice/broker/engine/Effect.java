package io.sluice.broker.engine;

import io.sluice.broker.bytes.MalformedBytes;

/**
 * The records in a journal frame. docs/storage.md lists their fields.
 *
 * <p>The {@code USE} records set the database, stream, group or delivery that later records of the
 * same frame are about. The codes are stored on disk, and never change.
 */
enum Effect {
  USE_STREAM(1),
  USE_GROUP(2),
  USE_DELIVERY(3),
  CREATE_STREAM(4),
  DELETE_STREAM(5),
  APPEND(6),
  REMOVE(7),
  SET_COUNTERS(8),
  CREATE_GROUP(9),
  DESTROY_GROUP(10),
  MOVE_GROUP(11),
  PUT_CONSUMER(12),
  DELETE_CONSUMER(13),
  HOLD(14),
  RELEASE(15),
  REMEMBER_BATCH(16),
  USE_DATABASE(17),
  CLEAR_DATABASE(18),
  RENAME_STREAM(19),
  COPY_STREAM(20),
  SET_EXPIRY(21),
  REMEMBER_TOKEN(22),
  COUNT_DUPLICATE(23),
  SET_TOKEN_WINDOW(24),
  FORGET_TOKENS(25),
  RELEASE_EVERYWHERE(26),
  SET_RETENTION(27),
  HOLD_TILE(28),
  RELEASE_TILE(29),
  SET_POLICY(30),
  SET_PAUSED(31),
  RETURN_ENTRY(32),
  SET_MOVED(33),
  PUT_LAYOUT(34),
  REMOVE_LAYOUT(35),
  PUT_USER(36),
  REMOVE_USER(37),
  SET_ORIGIN(38);

  private static final Effect[] ALL = values();

  final int code;

  Effect(int code) {
    this.code = code;
  }

  static Effect withCode(int code) {
    for (Effect effect : ALL) {
      if (effect.code == code) {
        return effect;
      }
    }
    throw new MalformedBytes("record type " + code + " is unknown");
  }
}
