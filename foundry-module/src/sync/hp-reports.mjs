// Sends `hp-changed` for each HP change that no operation made. A report bypasses the outbox, where it could wait
// while other requests send newer sheets.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { reportError } from "../bridge.mjs";
import { clampAmount, truncateName } from "../core/bounds.mjs";
import { ReportBuffer } from "../core/report-buffer.mjs";
import { getActorByUuid } from "../foundry/documents.mjs";
import { readHpReport } from "../services/hp-reports.mjs";

/** Call it before anything else that sends sheets, so that its listeners run first. @param {Bridge} bridge */
export function forwardHpReports(bridge) {
  const { client, table } = bridge;
  const buffer = new ReportBuffer(client, reportError);

  table.subscribe(({ reset }) => {
    if (reset) buffer.setRole(table.writer ? "writer" : client.session ? "standby" : "disconnected");
  });

  Hooks.on("updateActor", ({ uuid }, changes, options) => {
    const report = readHpReport(changes, options);
    const actor = report && client.status !== "unpaired" && getActorByUuid(uuid);
    if (report && actor) buffer.addReport(buildReportCommand(report, bridge.buildSheet(actor)));
  });
}

/**
 * @param {Partial<HpReport> & { id: string }} report
 * @param {P.Sheet} target The sheet immediately after the change.
 * @returns {P.HpChanged}
 */
function buildReportCommand(report, target) {
  const cause = {
    damage: clampAmount(report.cause?.damage),
    healing: clampAmount(report.cause?.healing),
    temp: clampAmount(report.cause?.temp),
    restores_hp: Boolean(report.cause?.restores_hp),
    clears_temp: Boolean(report.cause?.clears_temp),
    recovers_exhaustion: clampAmount(report.cause?.recovers_exhaustion),
    manual: Boolean(report.cause?.manual),
  };
  const { hp, temp_hp: temp = 0 } = target.stats;
  const [previousHp, previousTemp] = [clampAmount(report.previousHp), clampAmount(report.previousTemp)];
  const isDamage = cause.damage > 0 || (cause.manual && hp <= previousHp);
  const absorbedDamage = isDamage ? Math.max(0, previousTemp - temp) : 0;
  return {
    type: "hp-changed",
    id: `hp:${report.id}`,
    target,
    change: hp - previousHp - absorbedDamage,
    was: previousHp,
    was_temp: previousTemp,
    cause,
    message: (typeof report.messageId === "string" && truncateName(report.messageId)) || null,
    private: Boolean(report.isPrivate),
  };
}
