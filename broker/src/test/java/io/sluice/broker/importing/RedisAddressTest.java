package io.sluice.broker.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class RedisAddressTest {
  @Test
  void everyPartIsRead() {
    assertThat(RedisAddress.parse("redis://My_Redis"))
        .isEqualTo(new RedisAddress(false, "my_redis", 6379, 0, "", ""));
    assertThat(RedisAddress.parse("rediss://ann:a%40b+c:d@e@[::1]:7/15"))
        .isEqualTo(new RedisAddress(true, "[::1]", 7, 15, "ann", "a@b+c:d@e"));
    assertThat(RedisAddress.parse("redis://:hunter2@h/"))
        .isEqualTo(new RedisAddress(false, "h", 6379, 0, "", "hunter2"))
        .hasToString("h:6379/0");
  }

  @Test
  void noErrorShowsThePassword() {
    for (String url :
        List.of(
            "http://:hunter2@h",
            "redis://:hunter2@",
            "redis://:hunter2@h:0",
            "redis://:hunter2@h/x",
            "redis://:%hunter2@h",
            "redis://ann:hunter2",
            "redis://:hunter2@h?db=1")) {
      assertThatThrownBy(() -> RedisAddress.parse(url))
          .isInstanceOf(IllegalArgumentException.class)
          .hasNoCause()
          .message()
          .doesNotContain("hu");
    }
  }
}
