const INTERVAL_MS = 2000;

/**
 * Repeats `work`, one round at a time, until the signal aborts, and rests while the tab is hidden.
 * The work may return a longer pause. Returns a function that starts the next round now.
 */
export function poll(signal, work, onError) {
  let timer;
  let running = false;
  let wantedAgain = false;

  async function run() {
    clearTimeout(timer);
    if (signal.aborted || document.hidden) return;
    wantedAgain = running;
    if (running) return;
    running = true;
    let pauseMs = INTERVAL_MS;
    try {
      pauseMs = Math.max(pauseMs, (await work()) ?? 0);
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
    running = false;
    timer = setTimeout(run, wantedAgain ? 0 : pauseMs);
  }

  document.addEventListener('visibilitychange', run, { signal });
  run();
  return run;
}
