package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.topic.DeadLetters;
import io.sluice.client.Header;
import io.sluice.consumer.Message;
import io.sluice.protocol.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message in a dead-letter topic, read as the message that failed and the story of how. */
record DeadLetter(Message letter) {
  private static final int KEY_CHARACTERS = 40;
  private static final int TEXT_CHARACTERS = 80;

  static Layout<DeadLetter> layout(boolean wide) {
    int keyCharacters = wide ? Limits.MAX_ERROR_BYTES : KEY_CHARACTERS;
    int characters = wide ? Limits.MAX_ERROR_BYTES : TEXT_CHARACTERS;
    return new Layout<DeadLetter>()
        .column("ID", "id", each -> each.letter.id())
        .column("ORIGIN", "origin", DeadLetter::origin)
        .shownAs(each -> cut(each.origin().getBytes(UTF_8), characters))
        .column("KEY", "key", each -> each.letter.key())
        .shownAs(each -> cut(each.letter.key(), keyCharacters))
        .column("ATTEMPTS", "attempts", DeadLetter::attempts)
        .column("ERROR", "error", each -> each.text(DeadLetters.ERROR))
        .shownAs(each -> cut(each.text(DeadLetters.ERROR).getBytes(UTF_8), characters))
        .column("VALUE", "value", each -> each.letter.value())
        .shownAs(each -> cut(each.letter.value(), characters))
        .jsonOnly("headers", each -> MessageLayouts.HEADER.ofAll(each.ownHeaders()));
  }

  /** Group "b.c" of topic "a" has the same dead-letter topic as group "c" of topic "a.b". */
  boolean isOf(GroupArguments group) {
    return text(DeadLetters.TOPIC).equals(group.topic)
        && text(DeadLetters.GROUP).equals(group.name);
  }

  String origin() {
    String partition = text(DeadLetters.PARTITION);
    return (partition.equals("0") ? "" : partition + ":") + text(DeadLetters.ID);
  }

  /** Anyone who may publish to the topic can write any header. */
  private @Nullable Long attempts() {
    String count = text(DeadLetters.ATTEMPTS);
    return count.matches("[0-9]{1,18}") ? Long.valueOf(count) : null;
  }

  private List<Header> ownHeaders() {
    return letter.headers().stream().skip(DeadLetters.FIELDS.size()).toList();
  }

  private String text(Name name) {
    Header header = letter.header(name.toString());
    return header == null ? "" : header.valueAsString();
  }

  private static String cut(byte @Nullable [] bytes, int maxCharacters) {
    return bytes == null ? "" : Printable.shortened(bytes, maxCharacters);
  }
}
