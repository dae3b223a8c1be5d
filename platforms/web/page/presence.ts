// Tells the machine when the page is out of sight, so that it is saved before the page can go.

import type { Machine } from "./machine";

/**
 * How long a page that is going holds the browser up. Its worker ends with it, and it can wait for
 * no answer now, but the worker has a thread of its own and saves meanwhile.
 */
const LAST_MOMENT = 500;

/** Gives what to call when there is a new machine. */
export function followPresence(machine: () => Machine, isWorthSaving: () => boolean): () => void {
  let isSaved = false;
  let lastChange = {};
  const setHidden = (isHidden: boolean) => {
    const change = (lastChange = {});
    isSaved &&= isHidden;
    const note = () => (isSaved = change === lastChange ? isHidden : isSaved);
    machine().call("setHidden", isHidden).then(note, note);
  };
  const follow = () => setHidden(document.hidden);
  // A hidden page may be closed or discarded with no further word.
  document.addEventListener("visibilitychange", follow);
  addEventListener("pageshow", follow);
  addEventListener("pagehide", () => {
    setHidden(true);
    if (isSaved || !isWorthSaving()) return;
    for (const end = performance.now() + LAST_MOMENT; performance.now() < end;);
  });
  return follow;
}
