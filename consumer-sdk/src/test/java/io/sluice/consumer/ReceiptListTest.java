package io.sluice.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.MessageId;
import io.sluice.v1.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReceiptListTest {
  private static final Arrival ARRIVAL = new Arrival(new Source("t", "g"), 0);

  private record Named(int partition, long ms, long seq, long attempt) {}

  private static List<Receipt> receipts(ReceiptList list, List<Named> deliveries) {
    for (Named each : deliveries) {
      MessageId id = new MessageId(each.partition(), each.ms(), each.seq());
      list.add(new Message(ARRIVAL, id, each.attempt(), 0, null, null, List.of(), 0));
    }
    assertThat(list.messages()).isEqualTo(deliveries.size());
    return list.receipts();
  }

  private static List<Named> expand(List<Receipt> receipts) {
    List<Named> all = new ArrayList<>();
    for (Receipt receipt : receipts) {
      var id = receipt.getId();
      long mask = receipt.getMask();
      for (int n = 0; n < (mask == 0 ? receipt.getCount() : Long.SIZE); n++) {
        if (mask == 0 || (mask >>> n & 1) == 1) {
          all.add(new Named(id.getPartition(), id.getMs(), id.getSeq() + n, receipt.getAttempt()));
        }
      }
    }
    return all;
  }

  private static List<Named> seqs(LongStream seqs) {
    return seqs.mapToObj(seq -> new Named(2, 7, seq, 1)).toList();
  }

  @Test
  void consecutiveIdsAreOneReceipt() {
    assertThat(receipts(ReceiptList.inOrder(), seqs(LongStream.range(5, 1005))))
        .singleElement()
        .returns(1000, Receipt::getCount);
  }

  @Test
  void scatteredIdsAreOneMaskForEachAlignedBlock() {
    List<Named> quarter = seqs(LongStream.range(0, 160).map(n -> 4 * n + 1));

    assertThat(receipts(ReceiptList.inAnyOrder(), quarter))
        .hasSize(10)
        .allMatch(each -> each.getId().getSeq() % 64 == 0 && Long.bitCount(each.getMask()) == 16);
  }

  @Test
  void aCountNeverRunsPastTheHighestSeq() {
    assertThat(receipts(ReceiptList.inOrder(), seqs(LongStream.of(-2, -1, 0, 1)))).hasSize(2);
  }

  @Test
  void anyDeliveriesAreNamedExactly() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<Named> deliveries = new ArrayList<>();
      Named last = new Named(0, 0, 0, 1);
      for (int i = 0; i < 200; i++) {
        long seq = last.seq() + (random.nextInt(1 + seed % 50) == 0 ? random.nextInt(-5, 9) : 1);
        last =
            random.nextInt(40) == 0
                ? new Named(random.nextInt(2), random.nextInt(2), seq, random.nextInt(1, 3))
                : new Named(last.partition(), last.ms(), seq, last.attempt());
        deliveries.add(last);
      }
      assertThat(expand(receipts(ReceiptList.inOrder(), deliveries)))
          .as("seed %d", seed)
          .isEqualTo(deliveries);
      assertThat(expand(receipts(ReceiptList.inAnyOrder(), deliveries)))
          .as("seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(deliveries);
    }
  }
}
