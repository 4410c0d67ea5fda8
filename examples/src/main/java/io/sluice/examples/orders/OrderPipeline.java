package io.sluice.examples.orders;

import io.sluice.client.Admin;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.Policy;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Decoded;
import io.sluice.consumer.MessageHandler;
import io.sluice.consumer.Subscription;
import java.time.Duration;
import java.util.List;

/**
 * Turns each order into a payment and, a little later, a survey.
 *
 * <pre>
 * orders --(checkout)--+--> payments --(billing)--> the bank
 *                      +--> surveys, delayed
 * </pre>
 */
final class OrderPipeline {
  static final String CHECKOUT = "checkout";
  static final String BILLING = "billing";
  static final Duration SURVEY_DELAY = Duration.ofSeconds(1);

  final String orders;
  final String payments;
  final String surveys;

  OrderPipeline(String topicPrefix) {
    orders = topicPrefix + "orders";
    payments = topicPrefix + "payments";
    surveys = topicPrefix + "surveys";
  }

  void createTopics(Admin admin) {
    admin.createTopic(orders, 4).join();
    admin.createTopic(payments, 4).join();
    admin.createTopic(surveys).join();
    Policy retries = Policy.EMPTY.withMaxAttempts(5).withBackoff(Duration.ofMillis(100));
    admin.setPolicy(payments, BILLING, retries).join();
  }

  /** The key keeps a customer's orders in order, and the dedup ID makes it safe to send again. */
  OutgoingMessage messageFor(String customer, Order order) {
    return OutgoingMessage.of(orders, Order.CODEC, order)
        .withKey(customer)
        .withDedupId("order-" + order.number());
  }

  /** An order that does not decode goes to dead letters, and reaches no handler. */
  Subscription startCheckout(Consumer consumer) {
    return consumer
        .subscription(orders, CHECKOUT)
        .concurrency(8)
        .decode(Order.CODEC)
        .transform(this::checkOut);
  }

  /** Both outputs are stored exactly once, with the order's ack, and get its trace headers. */
  private List<OutgoingMessage> checkOut(Decoded<Order> order) {
    byte[] customer = order.message().key();
    return List.of(
        OutgoingMessage.of(payments, Order.CODEC, order.value()).withKey(customer),
        OutgoingMessage.of(surveys, "How was order " + order.value().number() + "?")
            .withKey(customer)
            .withDelay(SURVEY_DELAY));
  }

  /**
   * A charge that throws is retried, and only that customer's later payments wait for it. A bank is
   * outside the broker's atomic step, so give a real one the order number as an idempotency key.
   */
  Subscription startBilling(Consumer consumer, MessageHandler<Decoded<Order>> charge) {
    return consumer
        .subscription(payments, BILLING)
        .concurrency(8)
        .decode(Order.CODEC)
        .subscribe(charge);
  }
}
