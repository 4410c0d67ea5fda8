package io.sluice.broker.importing;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.sluice.v1.CopiedConsumer;
import io.sluice.v1.CopiedEntry;
import io.sluice.v1.CopiedGroup;
import io.sluice.v1.CopiedItems;
import io.sluice.v1.CopiedPending;
import io.sluice.v1.MessageId;
import io.sluice.v1.ReadCopyRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One of the four lists that a stream is made of.
 *
 * @param alike tells whether a copied item says what the original does
 * @param resume makes a request begin just after an item, which is not the last possible
 */
record Kind<T extends MessageLite>(
    Comparator<T> order,
    BiPredicate<T, T> alike,
    Function<CopiedItems, List<T>> itemsOf,
    BiConsumer<CopiedItems.Builder, T> add,
    BiConsumer<ReadCopyRequest.Builder, T> resume) {
  /** Redis gives ages, not times, so a time that is worked out twice differs a little. */
  private static final long TIME_TOLERANCE_MS = 1000;

  static final Kind<CopiedEntry> ENTRIES =
      new Kind<>(
          Comparator.comparing(entry -> Ids.of(entry.getId())),
          (original, copied) -> original.getFieldsList().equals(copied.getFieldsList()),
          CopiedItems::getEntriesList,
          CopiedItems.Builder::addEntries,
          (request, entry) -> request.setEntriesFrom(after(entry.getId())));

  static final Kind<CopiedGroup> GROUPS =
      new Kind<>(
          Comparator.comparing(
              CopiedGroup::getName, ByteString.unsignedLexicographicalComparator()),
          CopiedGroup::equals,
          CopiedItems::getGroupsList,
          CopiedItems.Builder::addGroups,
          (request, group) -> request.setGroupsFrom(after(group.getName())));

  static final Kind<CopiedConsumer> CONSUMERS =
      new Kind<>(
          Comparator.comparing(
              CopiedConsumer::getName, ByteString.unsignedLexicographicalComparator()),
          (original, copied) ->
              isAbout(original.getSeenAtMs(), copied.getSeenAtMs())
                  && isAbout(original.getActiveAtMs(), copied.getActiveAtMs()),
          CopiedItems::getConsumersList,
          CopiedItems.Builder::addConsumers,
          (request, consumer) -> request.setConsumersFrom(after(consumer.getName())));

  static final Kind<CopiedPending> PENDING =
      new Kind<>(
          Comparator.comparing(pending -> Ids.of(pending.getId())),
          (original, copied) ->
              original.hasConsumer() == copied.hasConsumer()
                  && original.getConsumer().equals(copied.getConsumer())
                  && original.getDeliveries() == copied.getDeliveries()
                  && isAbout(original.getDeliveredAtMs(), copied.getDeliveredAtMs()),
          CopiedItems::getPendingList,
          CopiedItems.Builder::addPending,
          (request, pending) -> request.setPendingFrom(after(pending.getId())));

  private static MessageId after(MessageId id) {
    return Ids.toWire(Objects.requireNonNull(Ids.of(id).next()));
  }

  private static ByteString after(ByteString name) {
    return name.concat(ByteString.copyFrom(new byte[1]));
  }

  static boolean isAbout(long oneMs, long otherMs) {
    return Math.abs(oneMs - otherMs) < TIME_TOLERANCE_MS;
  }

  boolean agree(@Nullable T original, @Nullable T copied) {
    return original != null && copied != null && alike.test(original, copied);
  }
}
