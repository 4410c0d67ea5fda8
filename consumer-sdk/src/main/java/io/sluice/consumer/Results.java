package io.sluice.consumer;

import java.util.ArrayList;
import java.util.List;

/** What a subscription's handlers have done since the channel's thread last looked. */
final class Results {
  final ReceiptList acks = ReceiptList.inAnyOrder();
  final List<Rejection> rejections = new ArrayList<>();

  /** Messages that a commit has acked already. */
  int committed;

  // The messages of the runs that have ended, and the time that those runs took.
  int handled;
  long handlerNanos;
}
