package io.sluice.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.StringValue;
import java.nio.charset.CharacterCodingException;
import org.junit.jupiter.api.Test;

class CodecTest {
  @Test
  void textIsNeverAltered() throws Exception {
    Codec<String> codec = Codec.string();
    String text = "größe 😀 " + (char) 0xFFFD;

    assertThat(codec.decode(codec.encode(text))).isEqualTo(text);
    assertThatThrownBy(() -> codec.decode(new byte[] {'a', (byte) 0xE4}))
        .isInstanceOf(CharacterCodingException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> codec.encode("😀".substring(0, 1)));
    assertThatIllegalArgumentException().isThrownBy(() -> codec.encode("😀".substring(1)));
  }

  @Test
  void protobufGoesThereAndBack() throws Exception {
    Codec<StringValue> codec = Codec.protobuf(StringValue.parser());

    assertThat(codec.decode(codec.encode(StringValue.of("a"))).getValue()).isEqualTo("a");
    assertThatThrownBy(() -> codec.decode(new byte[] {-1}))
        .isInstanceOf(InvalidProtocolBufferException.class);
  }
}
