import { reportError } from "../bridge.mjs";
import { createButton, createFooter, h, t } from "../foundry/dom.mjs";
import { SettingsWindow } from "../ui/window.mjs";
import { runSelfTest } from "./self-test.mjs";
import { removeModuleData } from "./uninstall.mjs";

/** Copy the text of `textArea`, and return whether the browser allowed it. @param {HTMLTextAreaElement} textArea */
async function copyText(textArea) {
  textArea.focus();
  textArea.select();
  try {
    await navigator.clipboard.writeText(textArea.value);
    return true;
  } catch {
    // A plain HTTP page has no clipboard API.
    return document.execCommand("copy");
  }
}

export class SelfTestWindow extends SettingsWindow {
  /** @override */
  static key = "SelfTest";

  /** @override */
  static DEFAULT_OPTIONS = {
    id: "called-shots-self-test",
    window: { title: "CALLEDSHOTS.SelfTest.Title" },
    position: { width: 600 },
  };

  /** @override */
  async renderContent() {
    const statusLine = h("p", { role: "status" }, t("SelfTest.Hint"));
    const reportArea = h("textarea", {
      readonly: true,
      rows: 26,
      hidden: true,
      "aria-label": t("SelfTest.Report"),
    });
    reportArea.style.font = "12px/1.4 monospace";
    const copyButton = createButton(t("SelfTest.Copy"), async () => {
      statusLine.textContent = t((await copyText(reportArea)) ? "SelfTest.Copied" : "SelfTest.NotCopied");
    });
    const runButton = createButton(t("SelfTest.Run"), runTest, true);
    const footer = createFooter(runButton);
    const { bridge } = this;
    async function runTest() {
      statusLine.textContent = t("SelfTest.Running");
      const result = await runSelfTest(bridge);
      statusLine.textContent = t(result.passed ? "SelfTest.Passed" : "SelfTest.NotPassed");
      Object.assign(reportArea, { value: result.report, hidden: false });
      footer.append(copyButton);
    }
    return [statusLine, reportArea, footer];
  }
}

export class UninstallWindow extends SettingsWindow {
  /** @override */
  static key = "Leave";

  /** @override */
  static DEFAULT_OPTIONS = {
    id: "called-shots-leave",
    window: { title: "CALLEDSHOTS.Leave.Title" },
    position: { width: 460 },
  };

  /** @override */
  async renderContent() {
    const statusLine = h("p", { role: "status" }, t("Leave.Warning"));
    const uninstall = async () => {
      statusLine.textContent = t("Leave.Done", await removeModuleData());
      actions.remove();
    };
    const actions = createFooter(createButton(t("Leave.Confirm"), () => uninstall().catch(reportError)));
    return [statusLine, actions];
  }
}
