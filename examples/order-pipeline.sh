#!/usr/bin/env bash
# Runs the order pipeline's demo, building first if the build is missing or stale.
# Usage: examples/order-pipeline.sh [URL]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$root/bin/launch.sh"

use_build examples "$(fingerprint proto client-core producer-sdk consumer-sdk examples)"
exec "$java" -cp "$build/*:$build/lib/*" io.sluice.examples.orders.Demo "$@"
