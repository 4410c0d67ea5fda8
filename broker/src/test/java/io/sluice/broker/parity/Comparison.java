package io.sluice.broker.parity;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Plays commands to Redis one at a time, so that each can be steered by what Redis holds, and then
 * plays the same to Sluice in pipelines, which share its disk syncs.
 */
final class Comparison {
  private static final int SHRINKING_TRIALS = 400;

  /** Redis's exchanges, with transactions unpacked, and where Sluice's differed. */
  record Outcome(List<Exchange> expected, List<Disagreement> disagreements) {}

  private final int redisPort;
  private final int sluicePort;
  private final int longestPipeline;

  Comparison(int redisPort, int sluicePort, int longestPipeline) {
    this.longestPipeline = longestPipeline;
    this.redisPort = redisPort;
    this.sluicePort = sluicePort;
  }

  Outcome play(List<Command> opening, Consumer<Steering> body) {
    long startMs = System.currentTimeMillis();
    List<Exchange> fromRedis = playToRedis(opening, body);
    List<Command> script = fromRedis.stream().map(Exchange::command).toList();
    List<Exchange> actual = Exchange.withTransactionsUnpacked(playToSluice(script));
    // Each server may round or cache its clock.
    Masks masks = new Masks(script, System.currentTimeMillis() - startMs + 10);
    List<Exchange> expected = TrueLag.putInto(Exchange.withTransactionsUnpacked(fromRedis));

    List<Disagreement> disagreements = new ArrayList<>();
    for (int i = 0; i < expected.size(); i++) {
      Exchange exchange = expected.get(i);
      Reply reply = actual.get(i).reply();
      List<Reply> parts = masks.difference(exchange.command(), exchange.reply(), reply);
      if (!parts.isEmpty()) {
        Disagreement found =
            new Disagreement(
                exchange.command(),
                exchange.reply(),
                reply,
                parts,
                fromRedis.subList(0, exchange.position() + 1));
        disagreements.add(found);
        if (!found.isHarmless()) {
          break;
        }
      }
    }
    return new Outcome(expected, disagreements);
  }

  private List<Exchange> playToRedis(List<Command> opening, Consumer<Steering> body) {
    Conversation redis = new Conversation(redisPort);
    try (redis) {
      Steering steering = new Steering(redis);
      opening.forEach(steering::send);
      body.accept(steering);
      return redis.exchanges();
    } catch (UncheckedIOException e) {
      List<String> sent =
          redis.exchanges().stream().map(exchange -> exchange.command().toString()).toList();
      throw new AssertionError("Redis stopped answering after\n" + String.join("\n", sent), e);
    }
  }

  /** The last exchange says so if Sluice hung up or fell silent. */
  private List<Exchange> playToSluice(List<Command> script) {
    Conversation sluice = new Conversation(sluicePort);
    try (sluice) {
      for (int from = 0; from < script.size(); from += longestPipeline) {
        sluice.send(script.subList(from, Math.min(script.size(), from + longestPipeline)));
      }
      return sluice.exchanges();
    } catch (UncheckedIOException e) {
      return sluice.exchanges();
    }
  }

  /** Drops ever shorter stretches of commands, as long as the same kind of disagreement remains. */
  Disagreement shrink(List<Command> opening, List<Command> commands, Disagreement found) {
    Disagreement smallest = found;
    List<Command> kept = commands;
    // Each trial of a silence would wait out the timeout.
    int trialsLeft = found.isSilence() ? 0 : SHRINKING_TRIALS;
    for (int stretch = commands.size() / 2; stretch > 0; stretch /= 2) {
      for (int end = kept.size(); end > 0 && trialsLeft > 0; end -= stretch, trialsLeft--) {
        List<Command> trial = new ArrayList<>(kept);
        trial.subList(Math.max(0, end - stretch), end).clear();
        for (Disagreement again :
            play(opening, redis -> trial.forEach(redis::send)).disagreements()) {
          if (again.kind().equals(found.kind())) {
            smallest = again;
            kept = trial;
            break;
          }
        }
      }
    }
    return smallest;
  }
}
