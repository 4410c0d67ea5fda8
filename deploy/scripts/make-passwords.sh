#!/usr/bin/env bash
# Writes a random password to each file that has none yet.
# Usage: make-passwords.sh FILE...
set -euo pipefail

# Prometheus and Grafana run as users of their own. The volumes are what keeps the files private.
umask 022
for file; do
  if [[ ! -s $file ]]; then
    od -An -vtx1 -N24 /dev/urandom | tr -d ' \n' >"$file.new"
    mv "$file.new" "$file"
  fi
done
