package io.sluice.consumer;

import org.jspecify.annotations.Nullable;

/**
 * The nack of one message of a subscription.
 *
 * @param key the key whose later messages the broker takes back with it
 */
record Rejection(Message message, Nack nack, @Nullable Key key) {
  io.sluice.v1.Nack toWire() {
    ReceiptList receipt = ReceiptList.inOrder();
    receipt.add(message);
    return nack.toWire().addAllReceipts(receipt.receipts()).build();
  }
}
