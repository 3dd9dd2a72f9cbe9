/**
 * Return a function that schedules `job(key)`. Runs for one key never overlap, and all calls made during a
 * run coalesce into one more run, so `job` must read the current state.
 * @param {(key: string) => Promise<unknown>} job
 * @param {(error: unknown) => void} onError
 * @returns {(key: string) => Promise<void>}
 */
export function createKeyedScheduler(job, onError) {
  /** Has an entry for each running key, which is true if another run is required. @type {Map<string, boolean>} */
  const isPendingByKey = new Map();
  return async (key) => {
    const isRunning = isPendingByKey.has(key);
    isPendingByKey.set(key, true);
    if (isRunning) return;
    // Yield until the calling hook has returned, because Foundry updates related documents after it.
    await null;
    while (isPendingByKey.get(key)) {
      isPendingByKey.set(key, false);
      await job(key).catch(onError);
    }
    isPendingByKey.delete(key);
  };
}
