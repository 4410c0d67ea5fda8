package io.sluice.bench;

import java.util.List;
import java.util.Map;

/**
 * One piece of work and the systems that compete at it.
 *
 * @param targets by the name of a peer, the multiple of its rate that Sluice aims for
 */
record Row(String name, String work, List<Contender> contenders, Map<String, Double> targets) {
  /** The size of payload that the targets were set for. */
  static final int TARGET_VALUE_BYTES = 100;

  Contender contender(String contenderName) {
    return Choices.find("contender", contenderName, contenders, Contender::name);
  }

  Row only(List<String> names) {
    List<Contender> kept = contenders.stream().filter(each -> names.contains(each.name())).toList();
    return new Row(name, work, kept, targets);
  }
}
