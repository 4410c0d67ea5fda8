package io.sluice.examples.orders;

import static java.util.Objects.requireNonNull;

import io.sluice.client.Admin;
import io.sluice.client.OutgoingMessage;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Decoded;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.producer.Producer;
import java.io.PrintStream;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Sends a few orders through an {@link OrderPipeline}, and prints what becomes of them. */
public final class Demo {
  private static final long FLAKY_ORDER = 1;

  private final OrderPipeline pipeline = new OrderPipeline("demo-" + UUID.randomUUID() + "-");
  private final String deadLetters = pipeline.orders + "." + OrderPipeline.CHECKOUT + ".dlq";
  private final PrintStream out;

  /** Four charges, four surveys and a dead letter. */
  private final CountDownLatch results = new CountDownLatch(9);

  Demo(PrintStream out) {
    this.out = out;
  }

  public static void main(String[] args) throws InterruptedException, TimeoutException {
    new Demo(System.out).run(args.length > 0 ? args[0] : "sluice://127.0.0.1:7400");
  }

  void run(String url) throws InterruptedException, TimeoutException {
    try (Admin admin = Admin.connect(url)) {
      admin.ping().join();
      pipeline.createTopics(admin);
      placeOrders(url);
      processOrders(url);
      for (String topic :
          List.of(pipeline.orders, pipeline.payments, pipeline.surveys, deadLetters)) {
        admin.deleteTopic(topic).join();
      }
    }
  }

  private void placeOrders(String url) {
    try (Producer producer = Producer.connect(url)) {
      place(producer, "ann", new Order(FLAKY_ORDER, 1200));
      place(producer, "bob", new Order(2, 450));
      place(producer, "bob", new Order(2, 450));
      producer.send(OutgoingMessage.of(pipeline.orders, "garbled").withKey("bob")).join();
      place(producer, "ann", new Order(3, 800));
      place(producer, "bob", new Order(4, 2999));
    }
  }

  private void place(Producer producer, String customer, Order order) {
    // A tracing library would supply this header.
    String trace = "00-%032x-00000000000000a1-01".formatted(order.number());
    OutgoingMessage message = pipeline.messageFor(customer, order).withHeader("traceparent", trace);
    boolean duplicate = producer.send(message).join().duplicate();
    out.println((duplicate ? "duplicate " : "placed ") + customer + " order " + order.number());
  }

  private void processOrders(String url) throws InterruptedException, TimeoutException {
    // Closing the consumer lets running handlers finish, and sends their acks.
    try (Consumer consumer = Consumer.connect(url)) {
      pipeline.startCheckout(consumer);
      pipeline.startBilling(consumer, this::charge);
      consumer.subscribe(pipeline.surveys, "mail", this::mail);
      consumer.subscribe(deadLetters, "support", this::alert);
      if (!results.await(30, TimeUnit.SECONDS)) {
        throw new TimeoutException(results.getCount() + " results are missing after 30 s.");
      }
    }
  }

  /** Stands in for a bank, which fails twice on one order. */
  private void charge(Decoded<Order> payment) {
    Message message = payment.message();
    String what = message.keyAsString() + " order " + payment.value().number();
    if (payment.value().number() == FLAKY_ORDER && message.failures() < 2) {
      out.println("failed " + what);
      throw Nack.retry("The bank is busy.");
    }
    report("charged " + what + " in trace " + header(message, "traceparent"));
  }

  private void mail(Message survey) {
    report("asked " + survey.keyAsString() + ": " + survey.valueAsString());
  }

  private void alert(Message letter) {
    report("dead letter of " + letter.keyAsString() + ": " + header(letter, "sluice-error"));
  }

  private void report(String result) {
    out.println(result);
    results.countDown();
  }

  private static String header(Message message, String name) {
    return requireNonNull(message.header(name), name).valueAsString();
  }
}
