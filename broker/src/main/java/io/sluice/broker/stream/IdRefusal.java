package io.sluice.broker.stream;

/** Why a stream will not take an ID, for a new entry or as its last ID. */
public enum IdRefusal {
  /** No entry may have the ID 0-0. */
  ZERO,
  /** The stream has handed out the highest ID there is. */
  EXHAUSTED,
  /** A new entry's ID must be above the last one handed out. */
  NOT_ABOVE_LAST,
  /** The new last ID is below the highest deleted ID that came with it. */
  BELOW_GIVEN_MAX_DELETED,
  /** The new last ID is below an ID that was deleted. */
  BELOW_MAX_DELETED,
  /** The new last ID is below a live entry. */
  BELOW_TOP_ENTRY,
  /** The count of entries ever added is below the count of live ones. */
  ADDED_BELOW_LENGTH
}
