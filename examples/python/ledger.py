"""Turns payments into ledger entries, exactly once and in each account's order.

Usage: python ledger.py [HOST:PORT]
"""

import itertools
import sys
import time
import uuid

import grpc
from sluice.v1 import admin_pb2, admin_pb2_grpc, broker_pb2, broker_pb2_grpc, message_pb2

# Each run has topics of its own.
RUN = uuid.uuid4().hex[:8]
PAYMENTS, LEDGER, GROUP = f"payments-{RUN}", f"ledger-{RUN}", "booking"

PRODUCER_ID = uuid.uuid4().bytes
SEQUENCES = itertools.count(1)


def call(method, request):
    """Repeats a request whose outcome is unknown. The request must be safe to repeat."""
    for pause_seconds in (0.1, 0.5, 2, 5):
        try:
            return method(request, timeout=10)
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise
            time.sleep(pause_seconds)
    return method(request, timeout=10)


def batch(topic, pairs):
    """Returns a request that is stored once, however often it is sent."""
    return broker_pb2.PublishRequest(
        topic=topic,
        messages=[message_pb2.Message(key=key, value=value) for key, value in pairs],
        producer_id=PRODUCER_ID,
        sequence=next(SEQUENCES),
    )


def book(message):
    """Stands for your work, which may fail for now or for good."""
    cents = int(message.value)
    if message.key == b"bob" and cents == 20 and message.failures == 0:
        raise ConnectionError("the bank did not answer")
    return b"booked %d" % cents


def settle(broker, message):
    """Handles one message, and tells whether the next of its key may follow."""
    delivery = {
        "topic": PAYMENTS,
        "group": GROUP,
        "receipts": [message_pb2.Receipt(id=message.id, attempt=message.attempt)],
    }
    if message.value == b"0":  # There is nothing to book, so a plain ack will do.
        reply = call(broker.Ack, broker_pb2.AckRequest(**delivery))
        return reply.outcomes[0] == message_pb2.OUTCOME_OK
    try:
        entry = book(message)
    except (ValueError, ConnectionError) as error:
        hopeless = isinstance(error, ValueError)
        kind = broker_pb2.NACK_KIND_DEAD_LETTER if hopeless else broker_pb2.NACK_KIND_FAIL
        call(broker.Nack, broker_pb2.NackRequest(**delivery, kind=kind, error=str(error)))
        return False
    commit = broker_pb2.CommitRequest(
        acks=[broker_pb2.AckRequest(**delivery)], publishes=[batch(LEDGER, [(message.key, entry)])]
    )
    try:
        call(broker.Commit, commit)  # The ack and the entry take effect together, or neither does.
        return True
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.ABORTED:
            raise
        return False  # The delivery was over, so the message is no longer ours.


def consume(broker, admin):
    """Works until the group has nothing left. A service would go on for ever."""
    fetch = broker_pb2.FetchRequest(topic=PAYMENTS, group=GROUP, consumer="python", wait_ms=1000)
    describe = admin_pb2.DescribeGroupRequest(topic=PAYMENTS, group=GROUP)
    while (group := call(admin.DescribeGroup, describe)).lag or group.pending:
        # After a nack the broker takes back the key's later messages, and delivers them again.
        taken_back = set()
        for message in call(broker.Fetch, fetch).messages:
            if message.key not in taken_back and not settle(broker, message):
                taken_back.add(message.key)


def check(what, actual, expected):
    if actual != expected:
        sys.exit(f"{what}: expected {expected}, but got {actual}")
    print(f"{what}: {actual}")


def main(address="localhost:7400"):
    with grpc.insecure_channel(address) as channel:
        broker, admin = broker_pb2_grpc.BrokerStub(channel), admin_pb2_grpc.AdminStub(channel)
        admin.CreateTopic(admin_pb2.CreateTopicRequest(topic=PAYMENTS, partitions=2), timeout=10)
        policy = message_pb2.Policy(max_attempts=3, backoff_ms=100)
        group = admin.CreateGroup(
            admin_pb2.CreateGroupRequest(topic=PAYMENTS, group=GROUP, policy=policy), timeout=10
        )

        payments = batch(
            PAYMENTS,
            [(b"ann", b"10"), (b"bob", b"20"), (b"ann", b"ten"), (b"bob", b"0"),
             (b"bob", b"5"), (b"ann", b"7")],
        )
        call(broker.Publish, payments)
        check("a second send is a duplicate", call(broker.Publish, payments).duplicate, True)

        consume(broker, admin)

        ledger = call(broker.Read, broker_pb2.ReadRequest(topic=LEDGER)).messages
        for account, entries in (
            (b"ann", [b"booked 10", b"booked 7"]),
            (b"bob", [b"booked 20", b"booked 5"]),
        ):
            check(account.decode(), [m.value for m in ledger if m.key == account], entries)
        dead = call(broker.Read, broker_pb2.ReadRequest(topic=group.dead_letter_topic)).messages
        check("dead letters", [(m.key, m.value) for m in dead], [(b"ann", b"ten")])
        headers = {header.name: header.value for header in dead[0].headers}
        check("its error names the value", b"ten" in headers[b"sluice-error"], True)

        for topic in (PAYMENTS, LEDGER, group.dead_letter_topic):
            admin.DeleteTopic(admin_pb2.DeleteTopicRequest(topic=topic), timeout=10)


if __name__ == "__main__":
    main(*sys.argv[1:])
