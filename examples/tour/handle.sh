# Handles the order on standard input. The exit status settles it.
case $(cat) in
  flaky)   [ "$SLUICE_MESSAGE_FAILURES" -ge 1 ] ;;           # Fails once.
  slow)    sleep 4 ;;
  broken)  echo 'no such account' >&2; exit 1 ;;             # Always fails.
  garbled) exit 65 ;;                                        # Straight to dead letters.
  busy)    [ "$SLUICE_MESSAGE_ATTEMPT" -ge 2 ] || exit 75 ;; # Released once, at no cost.
esac
