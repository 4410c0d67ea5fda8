#!/usr/bin/env bash
# Succeeds if the broker on this host is ready. It needs no curl, and starts no JVM.
# It speaks plain HTTP, so a broker with TLS needs another check.
set -euo pipefail

exec 3<>"/dev/tcp/127.0.0.1/${SLUICE_HTTP_PORT:-7401}"
printf 'GET /ready HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
read -r -t 4 _ status _ <&3
[[ $status == 200 ]]
