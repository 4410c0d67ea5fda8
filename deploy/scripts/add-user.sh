#!/usr/bin/env bash
# Adds a user, or on a later run gives them the same password and grants again.
# Usage: add-user.sh NAME [OPTIONS OF `sluice user add`]
set -euo pipefail

if sluice user show "$1" >/dev/null 2>&1; then
  exec sluice user set "$@"
fi
exec sluice user add "$@"
