/** A creature's history: one page of its HP timeline as a chart, and as a list with its other incidents. */

/** @import * as P from "protocol" */
/** @import { EventEntry } from "./timeline-chart.mjs" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { renderIncidentCard } from "../fight/incident-card.mjs";
import { table } from "../table-store.mjs";
import { describeError, renderButton } from "../ui/controls.mjs";
import { formatTimestamp, renderEmptyState, renderSection } from "../ui/layout.mjs";
import { scheduleRender } from "../ui/render-loop.mjs";
import { describeHpChange, listMarkers, renderMarker, renderTimelineChart } from "./timeline-chart.mjs";

const MIN_SEGMENTS_FOR_SLIDER = 4;

/** The cursors of the visited pages, by creature id. The last is displayed; none means the latest page.
 * @type {Map<string, P.TimelineCursor[]>} */
const cursorStacks = new Map();
/** The reply that stays displayed while another page loads.
 * @type {{ creatureId: string, reply: P.Timeline } | undefined} */
let displayed;

/** @param {P.TimelineEntry} entry @returns {entry is EventEntry} */
const hasEvent = (entry) => Boolean(entry.event);

/** @param {string} creatureId */
export function renderHistory(creatureId) {
  const before = cursorStacks.get(creatureId)?.at(-1);
  const { reply, error } = table.watchQuery({ type: "get-timeline", creature: creatureId, before });
  if (reply) displayed = { creatureId, reply };
  const page = displayed?.creatureId === creatureId ? displayed.reply : undefined;
  const eventEntries = page?.entries.filter(hasEvent).reverse() ?? [];
  return renderSection(
    t("creature.history"),
    {},
    error ? h("p.note.bad", {}, describeError(error)) : null,
    page && !page.entries.length && renderEmptyState(t("creature.no-history")),
    eventEntries.length > 0 && renderTimelineChart(eventEntries, focusEntry),
    page && renderPager(creatureId, page, !reply),
    page?.entries.map(renderEntry),
  );
}

/** @param {string} eventId */
function focusEntry(eventId) {
  const card = document.querySelector(`[data-event="${CSS.escape(eventId)}"]`)?.closest("article");
  if (!card) return;
  card.tabIndex = -1;
  card.scrollIntoView({ block: "center" });
  card.focus({ preventScroll: true });
}

/** @param {string} creatureId @param {P.Timeline} page @param {boolean} isLoading */
function renderPager(creatureId, { next, segment_count }, isLoading) {
  const cursors = cursorStacks.get(creatureId) ?? [];
  if (!next && !cursors.length) return null;
  /** @param {P.TimelineCursor[]} stack */
  const showPage = (stack) => {
    cursorStacks.set(creatureId, stack);
    scheduleRender();
  };
  /** @param {number} segment */
  const showSegment = (segment) => showPage(segment < segment_count ? [{ segment }] : []);
  const currentSegment = cursors.at(-1)?.segment ?? segment_count;
  const isSliderPosition = cursors.length === 1 && cursors[0].history_index === undefined;
  const showEarlierPage = () => next && !isLoading && showPage([...cursors, next]);
  const showLaterPage = () =>
    isSliderPosition ? showSegment(currentSegment + 1) : showPage(cursors.slice(0, -1));
  return h(
    "nav.row.pager",
    { "aria-label": t("timeline.pages") },
    renderButton(t("timeline.earlier"), showEarlierPage, { class: "small", disabled: !next }),
    segment_count >= MIN_SEGMENTS_FOR_SLIDER &&
      h("input.grow", {
        type: "range",
        "aria-label": t("timeline.position"),
        min: 1,
        max: segment_count,
        value: currentSegment,
        oninput: (/** @type {{ currentTarget: HTMLInputElement }} */ { currentTarget }) =>
          showSegment(currentTarget.valueAsNumber),
      }),
    renderButton(t("timeline.later"), showLaterPage, { class: "small", disabled: !cursors.length }),
    renderButton(t("timeline.latest"), () => showPage([]), { class: "small", disabled: !cursors.length }),
  );
}

/** @param {P.TimelineEntry} entry */
function renderEntry(entry) {
  const { at, event, incident } = entry;
  const hpChange = hasEvent(entry) && renderHpChange(entry);
  if (incident) return renderIncidentCard(incident, false, hpChange);
  return h(
    "article.card.hp-event",
    { key: event?.id, "aria-label": event?.text },
    h("div.row.top-line", {}, h("p.grow", {}, event?.text), h("time.quiet", {}, formatTimestamp(at))),
    hpChange,
  );
}

/** @param {EventEntry} entry */
function renderHpChange(entry) {
  return h(
    "p.row.quiet.hp-change",
    { "data-event": entry.event.id },
    h("span", {}, describeHpChange(entry.event)),
    listMarkers(entry)
      .filter((name) => name !== "incident" && !(name === "secret" && entry.incident?.private)) // on its card
      .map((name) => h("span", {}, renderMarker(name), t(`timeline.markers.${name}`))),
  );
}
