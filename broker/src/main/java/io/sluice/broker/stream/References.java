package io.sluice.broker.stream;

/** What removing an entry does about the groups that refer to it. */
public enum References {
  /** The entry goes and stays pending: KEEPREF. */
  KEEP,
  /** The entry goes, from every pending list too: DELREF. */
  DELETE,
  /** The entry goes only if every group has reached it and none has it pending: ACKED. */
  ONLY_IF_ACKED
}
