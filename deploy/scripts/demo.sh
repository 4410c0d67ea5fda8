#!/usr/bin/env bash
# Publishes about ten orders a second to demo.orders, for three groups that each tell a story:
#   billing   keeps up, but retries some orders and gives up on a few
#   shipping  is too slow, so its lag grows
#   audit     has no consumer, so it is stalled
# It runs until it is stopped, or until one of its parts ends.
set -euo pipefail
topic=demo.orders

# Without these limits, a demo that is left running would fill the disk.
sluice topic set $topic --partitions 2 --max-age 6h --discard-unacked
sluice topic set $topic.billing.dlq --max-age 6h
sluice group set $topic billing --max-attempts 3
sluice group set $topic shipping
sluice group set $topic audit

orders() {
  local number state
  for ((number = 0; ; number++)); do
    state=paid
    ((number % 20 != 1)) || state=timeout
    ((number % 200 != 0)) || state=garbled
    printf 'customer-%d {"order":%d,"state":"%s"}\n' $((number % 47)) $number $state
    sleep 0.1
  done
}

# shellcheck disable=SC2016 # The handler's own shell expands it.
bill='case "$(cat) $SLUICE_MESSAGE_ATTEMPT" in
  *garbled*) echo "The order cannot be read" >&2; exit 65 ;;
  *timeout*" 1") echo "The bank did not answer" >&2; exit 1 ;;
esac'

trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
trap 'exit 0' INT TERM
sluice consume $topic --group billing --parallel 4 --exec "$bill" &
sluice consume $topic --group shipping --exec 'sleep 0.2' &
sluice publish $topic --key-separator ' ' < <(orders) &
wait -n
