package io.sluice.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class MessageIdTest {
  @Test
  void bothHalvesAreUnsigned() {
    List<String> rising =
        List.of("1-0", "1-9223372036854775808", "9223372036854775807-0", "18446744073709551615-1");

    assertThat(rising.stream().map(MessageId::parse).toList())
        .isSorted()
        .map(MessageId::toString)
        .isEqualTo(rising);
  }

  @Test
  void aPartitionOtherThanTheFirstComesBeforeAColon() {
    assertThat(MessageId.parse("3:17-2")).isEqualTo(new MessageId(3, 17, 2)).hasToString("3:17-2");
    assertThat(MessageId.parse("0:17-2")).hasToString("17-2");
  }

  @Test
  void otherTextIsRefused() {
    for (String text :
        List.of("", "1", "1-", "-1-1", ":1-1", "1024:1-1", "1-18446744073709551616")) {
      assertThatIllegalArgumentException().isThrownBy(() -> MessageId.parse(text));
    }
  }
}
