import { t } from "../foundry/dom.mjs";
import { SkipStepError, withTimeout } from "../services/self-test-support.mjs";

/** Runs the self-test's steps, and collects one line of the report for each. */
export class StepRunner {
  /** @type {string[]} */
  lines = [];
  passed = true;

  /** Run `step`, and return whether it succeeded. @param {string} name Its key under `SelfTest.Step`. @param {() => unknown} step */
  async runStep(name, step) {
    const values = { step: t(`SelfTest.Step.${name}`) };
    try {
      await withTimeout(step());
      this.lines.push(t("SelfTest.Ok", values));
      return true;
    } catch (error) {
      const isSkipped = error instanceof SkipStepError;
      this.passed &&= isSkipped;
      const reason = error instanceof Error ? error.message : String(error);
      this.lines.push(t(isSkipped ? "SelfTest.Skipped" : "SelfTest.Failed", { ...values, reason }));
      return false;
    }
  }

  /** Run `steps` in order, and skip those after the first that does not succeed. @param {Record<string, () => unknown>} steps */
  async runSequence(steps) {
    const skipStep = () => Promise.reject(new SkipStepError(t("SelfTest.NotReached")));
    let canContinue = true;
    for (const [name, step] of Object.entries(steps))
      canContinue = await this.runStep(name, canContinue ? step : skipStep);
  }
}
