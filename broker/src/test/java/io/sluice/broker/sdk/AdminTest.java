package io.sluice.broker.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.TopicInfo;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdminTest extends SdkFixture {
  @Test
  void aTopicIsCreatedDescribedAndDeletedForGood() {
    assertThat(admin.createTopic("t").join().messages()).isZero();
    assertThat(failureOf(admin.createTopic("t")).reason()).isEqualTo(Reason.TOPIC_EXISTS);
    publish(numbers(3));
    admin.createGroup("t", "g").join();
    assertThat(admin.describeTopic("t").join())
        .extracting(TopicInfo::name, TopicInfo::partitions, TopicInfo::messages, TopicInfo::groups)
        .containsExactly("t", 1, 3L, 1);

    admin.deleteTopic("t").join();
    broker.restart();
    assertThat(admin.listTopics().join()).isEmpty();
  }

  @Test
  void aRefusalIsDefiniteAndKeepsItsWords() {
    SluiceException failure = failureOf(admin.describeTopic("größe + 100%"));

    assertThat(failure.reason()).isEqualTo(Reason.TOPIC_NOT_FOUND);
    assertThat(failure.outcomeUnknown()).isFalse();
    assertThat(failure).hasMessage("There is no topic 'größe + 100%'.");
  }

  @Test
  void aRefusalThatQuotesTheLongestNamesStillArrives() {
    String name = "€".repeat(341);
    admin.createTopic(name).join();

    assertThat(failureOf(admin.describeGroup(name, name)).reason())
        .isEqualTo(Reason.GROUP_NOT_FOUND);
  }

  @Test
  void aGroupBeginsWhereItIsToldTo() {
    List<MessageId> ids = publish(numbers(5));
    admin.createGroup("t", "oldest").join();
    admin.createGroupAtEnd("t", "end").join();
    admin.createGroupAfter("t", "middle", ids.get(2)).join();
    assertThat(failureOf(admin.createGroup("t", "end")).reason()).isEqualTo(Reason.GROUP_EXISTS);

    assertThat(admin.listGroups("t").join())
        .map(group -> group.name() + "=" + group.lag())
        .containsExactly("end=0", "middle=2", "oldest=5");
  }

  @Test
  void aGroupShowsWhoHoldsWhat() {
    publish(numbers(5));
    consumer.fetch("t", "g", 2, Duration.ZERO).join();

    GroupInfo group = group();
    assertThat(List.of(group.lag(), group.pending())).containsExactly(3L, 2L);
    assertThat(group.consumers())
        .map(c -> c.name() + "=" + c.pending())
        .containsExactly("sluice=2");
    admin.deleteGroup("t", "g").join();
    assertThat(failureOf(admin.deleteGroup("t", "g")).reason()).isEqualTo(Reason.GROUP_NOT_FOUND);
  }

  @Test
  void listingsSpanPages() {
    List<String> names = numbers(1200).stream().map(n -> n + "x".repeat(1000)).sorted().toList();
    joinAll(names.stream().map(admin::createTopic).toList());
    joinAll(names.stream().map(name -> admin.createGroup(names.get(0), name)).toList());

    assertThat(admin.listTopics().join()).map(TopicInfo::name).isEqualTo(names);
    assertThat(admin.listGroups(names.get(0)).join()).map(GroupInfo::name).isEqualTo(names);
  }
}
