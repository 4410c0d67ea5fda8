#!/usr/bin/env bash
# Shows what topics and groups do, through the CLI, on a broker of its own that it removes at the end.
# TOUR_SLUICE names another launcher than this checkout's bin/sluice.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
launcher=${TOUR_SLUICE:-../../bin/sluice}

sluice() { "$launcher" "$@"; }
step() { printf '\n## %s\n' "$1"; }
# Prints a command line, and runs it.
run() { printf '$ %s\n' "$1" && eval "$1" 2>&1; }

sluice --version # Builds, if it must, where that can be seen.
scratch=$(mktemp -d)
: >"$scratch/log"
"$launcher" serve --data-dir "$scratch/data" --bind 127.0.0.1 \
  --grpc-port 0 --resp-port 0 --http-port 0 2>>"$scratch/log" &
broker=$!
trap 'kill $broker 2>/dev/null && wait $broker || true; rm -rf "$scratch"' EXIT
until [[ $(<"$scratch/log") =~ gRPC\ ([0-9]+),\ RESP\ ([0-9]+), ]]; do
  kill -0 $broker 2>/dev/null || { cat "$scratch/log" >&2 && exit 1; }
  sleep 0.1
done
export SLUICE_SERVER=sluice://127.0.0.1:${BASH_REMATCH[1]}
redis_port=${BASH_REMATCH[2]}

step 'Dedup: a file that is sent twice is stored once'
run 'sluice topic set orders --partitions 4 >/dev/null'
run 'sluice publish orders --key-separator : --dedup-prefix monday <orders.txt'
run 'sluice publish orders --key-separator : --dedup-prefix monday <orders.txt'

step 'Partitions: a key has one, which begins the ID unless it is 0'
run 'sluice consume orders --group audit --show id,key --drain'

step 'Order, backoff and release: a failing or slow key holds up only itself'
run 'sluice group set orders billing --max-attempts 3 --backoff 200ms >/dev/null'
run "sluice consume orders --group billing --exec 'sh handle.sh' --parallel 3 --show key,failures --drain"

step 'Dead letters: each has its origin, attempts and last error as headers'
run 'sluice dlq list orders billing'
run 'sluice consume orders.billing.dlq --group support --show headers --drain'

step 'Redrive: billing gets them again, and audit does not'
run 'sluice dlq redrive orders billing'
run 'sluice consume orders --group audit --show key --drain'
run 'sluice consume orders --group billing --show key --drain'

step 'Deadline: a worker dies with job one, which comes again with a failure'
run "printf '%s\n' one two three | sluice publish jobs"
run 'sluice group set jobs workers --ack-deadline 1s --backoff 100ms >/dev/null'
run "(sluice consume jobs --group workers --exec 'kill -9 \$PPID' || true) 2>/dev/null"
run 'sluice consume jobs --group workers --show failures --max 3'

step 'In-flight cap: three handlers, but one job at a time'
run 'sluice group set jobs careful --max-in-flight 1 >/dev/null'
run "sluice consume jobs --group careful --exec 'echo start; sleep 0.2; echo end' --parallel 3 --drain"

step 'Seek and pause: the group goes back to the start, but gets nothing'
run 'sluice group pause jobs careful >/dev/null'
run 'sluice group seek jobs careful start >/dev/null'
run 'sluice consume jobs --group careful --drain'

step 'Resume: it gets every job again'
run 'sluice group resume jobs careful >/dev/null'
run 'sluice consume jobs --group careful --drain'

step 'Delay: a message enters its topic when it is due'
run 'echo next-week | sluice publish reminders --delay 7d'
run 'echo in-a-second | sluice publish reminders --delay 1s'
run 'sluice consume reminders --group mail --max 1'

step 'Filter: a group gets only the messages with its header'
run 'sluice group set parcels europe --filter region=eu >/dev/null'
run 'echo to-ohio | sluice publish parcels --header region=us'
run 'echo to-paris | sluice publish parcels --header region=eu'
run 'sluice consume parcels --group europe --drain'

step "Compaction: each key's latest value stays"
run 'sluice topic set prices --compact >/dev/null'
run "printf '%s\n' tea:3 jam:5 tea:4 | sluice publish prices --key-separator :"
# Compaction runs in the background.
for _ in {1..30}; do
  [[ $(sluice topic show prices) =~ messages\ +3 ]] || break
done
run 'sluice consume prices --group shop --show key --drain'

step 'Redis worker: it never acks, so its policy gives it one retry and then a dead letter'
if command -v redis-cli >/dev/null; then
  redis() { redis-cli -p "$redis_port" --csv "$@"; }
  run 'redis XGROUP CREATE emails senders 0 MKSTREAM'
  run 'sluice group set emails senders --ack-deadline 500ms --backoff 100ms --max-attempts 2 >/dev/null'
  run 'redis XADD emails 1-0 value poison'
  run "redis XREADGROUP GROUP senders worker BLOCK 10000 STREAMS emails '>'"
  run "redis XREADGROUP GROUP senders worker BLOCK 10000 STREAMS emails '>'"
  run 'redis XREAD BLOCK 10000 STREAMS emails.senders.dlq 0'
else
  echo 'Skipped: redis-cli is not on the PATH.'
fi
