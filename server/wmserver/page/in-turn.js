/** Work that is asked for more often than it can be done. */

/**
 * Runs never overlap, and all the calls that come during one run share the next.
 * @param {() => Promise<void>} work
 * @returns {() => Promise<void>} Resolves when a run that began after the call has ended.
 */
export function inTurn(work) {
  /** @type {Promise<void> | undefined} */
  let next;
  let latest = Promise.resolve();
  return () =>
    (next ??= latest.then(() => {
      next = undefined;
      const run = work();
      latest = run.catch(() => {});
      return run;
    }));
}
