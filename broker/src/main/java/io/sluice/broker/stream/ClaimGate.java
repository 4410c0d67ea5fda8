package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/** What a group's policy has to say about claims. */
public interface ClaimGate {
  /** Lets every claim through, as Redis does. */
  ClaimGate OPEN =
      new ClaimGate() {
        @Override
        public @Nullable Failures admit(EntryId id, Delivery held) {
          return held.failures();
        }

        @Override
        public void taken(EntryId id, Delivery held) {}
      };

  /** Returns the failures that an idle entry has once it is claimed, or null if it may not be. */
  @Nullable Failures admit(EntryId id, Delivery held);

  /** Notes that an entry which was admitted goes to the claimer. */
  void taken(EntryId id, Delivery held);
}
