/** Issues a token that may only run actions, and shows how to use it from a Stream Deck, Companion or curl. */

import { h } from "../../lib/dom.mjs";
import { getTextGroup, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton, renderCopyButton, renderSelect } from "../ui/controls.mjs";
import { renderFieldGrid, renderSection } from "../ui/layout.mjs";
import { getUrlParameter, scheduleRender } from "../ui/render-loop.mjs";

/** Displayed instead of the token, because the screen may be streamed. */
const TOKEN_MASK = "••••••••";

/** The values to enter into each tool, by the catalog key of their label.
 * @type {Record<string, (url: string, token: string) => Record<string, string>>} */
const FIELD_BUILDERS = {
  "stream-deck": (url, token) => ({ url, header: `Authorization: Bearer ${token}` }),
  companion: (url, token) => ({ url, header: JSON.stringify({ Authorization: `Bearer ${token}` }) }),
  curl: (url, token) => ({ command: `curl -X POST -H "Authorization: Bearer ${token}" ${url}` }),
};

const selection = { tool: "stream-deck", action: "blank" };

const getStorageKey = () => `called-shots ${location.pathname} ${getUrlParameter("table")} control`;

/** Return the stored token, unless it is revoked. The server keeps only its hash. @returns {string | undefined} */
function readControlToken() {
  const [deviceId, token] = localStorage.getItem(getStorageKey())?.split(" ") ?? [];
  const devices = table.watchQuery({ type: "get-devices" }).reply?.devices;
  return !devices || devices.some(({ id }) => id === deviceId) ? token : undefined;
}

async function createControlToken() {
  const { device, token } = await table.send({ type: "get-control-token" });
  localStorage.setItem(getStorageKey(), `${device} ${token}`);
  table.invalidateQueries();
}

export function renderRemoteControlSection() {
  const token = readControlToken();
  return renderSection(
    t("remote.title"),
    { class: "panel" },
    token ? renderInstructions(token) : h("div", {}, renderButton(t("remote.create"), createControlToken)),
    h("p.quiet", {}, t("remote.hint")),
  );
}

/** @param {string} token */
function renderInstructions(token) {
  const { href } = new URL(`api/actions/${selection.action}`, location.href);
  const buildFields = FIELD_BUILDERS[selection.tool];
  const maskedFields = buildFields(href, TOKEN_MASK);
  return [
    renderFieldGrid(renderSelection("tool"), renderSelection("action")),
    h("p", {}, t(`remote.steps.${selection.tool}`)),
    Object.entries(buildFields(href, token)).map(([name, value]) =>
      h(
        "div.row",
        { key: name, role: "group", "aria-label": t(`remote.fields.${name}`) },
        h(
          "div.grow",
          {},
          h("strong", {}, t(`remote.fields.${name}`)),
          h("p.remote-value", {}, h("code", {}, maskedFields[name])),
        ),
        renderCopyButton(value),
      ),
    ),
  ];
}

/** @param {keyof typeof selection} name */
function renderSelection(name) {
  /** @param {{ currentTarget: HTMLSelectElement }} event */
  const onchange = ({ currentTarget }) => {
    selection[name] = currentTarget.value;
    scheduleRender();
  };
  const props = { value: selection[name], onchange };
  return renderSelect(t(`remote.${name}`), name, getTextGroup(`remote.${name}s`), props);
}
