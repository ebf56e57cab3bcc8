import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because the editor, the browser and the model may share two busy cores. */
export const PATIENCE_MS = 60_000;
export const LOADING_MS = 3 * PATIENCE_MS;

/** Repeats `check` until it stops throwing. When time runs out, its last failure is the test's. */
export async function until<T>(check: () => T | Promise<T>, patience = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
