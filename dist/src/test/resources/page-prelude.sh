# Comes before a page's commands, and keeps them to a broker of their own.
set -euo pipefail
trap 'echo "This failed: $BASH_COMMAND" >&2' ERR
broker=
trap 'stop_broker' EXIT

stop_broker() {
  [[ -z $broker ]] || { kill "$broker" && wait "$broker"; }
  broker=
}

# Stands for a `sluice serve` that the reader has left running in another terminal.
start_broker() {
  stop_broker
  : >broker.log
  sluice serve "$@" >broker.log 2>&1 &
  broker=$!
  until grep -q 'is ready' broker.log; do
    kill -0 "$broker" || { cat broker.log && return 1; }
    sleep 0.05
  done
}

redis-cli() {
  command redis-cli -e -p "$SLUICE_RESP_PORT" "$@"
}

# What a page that starts no broker takes the reader to have.
start_broker_with_orders() {
  start_broker
  redis-cli XADD orders '*' key order-1 value one
  redis-cli XGROUP CREATE orders billing 0
}
