// Detects browser network restrictions. A blocked WebSocket is indistinguishable from a stopped server.

/** @param {string} host */
const isLoopbackHost = (host) => /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(host);

/** 100.64.0.0/10, which VPNs use and browsers treat as local. */
const SHARED_ADDRESS_SPACE = /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.\d+\.\d+$/;

/** Classify `host` by its name or IP literal, without resolving it. @param {string} host */
const isLocalHost = (host) =>
  /^(10\.\d+|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$|^\[f[cde]|^[^.:]+$/.test(host) ||
  SHARED_ADDRESS_SPACE.test(host) ||
  /\.(local|lan|internal|home\.arpa)$/.test(host);

/**
 * Return whether `address` is mixed content: a non-loopback `ws:` URL on an HTTPS `page`.
 * @param {string} address
 * @param {Pick<URL, "protocol">} page
 */
export function isMixedContent(address, page) {
  const { protocol, hostname } = new URL(address);
  return page.protocol === "https:" && protocol === "ws:" && !isLoopbackHost(hostname);
}

/** Open a WebSocket. Throws without connecting if `address` is mixed content. @param {string} address */
export function openSocket(address) {
  if (isMixedContent(address, location)) throw new Error(`An HTTPS page cannot connect to ${address}.`);
  return new WebSocket(address);
}

/** Return the name of the permission that guards `address` in Chrome 145 and later. @param {string} address */
export const getPermissionName = (address) =>
  isLoopbackHost(new URL(address).hostname) ? "loopback-network" : "local-network";

/**
 * Return the status of the permission that `page` requires to reach `address`, or null if it requires none.
 * @param {string} address
 * @param {Pick<URL, "protocol" | "hostname">} page
 * @param {Permissions} permissions
 */
async function queryPermission(address, page, permissions) {
  const { hostname } = new URL(address);
  if (isLoopbackHost(page.hostname) || (page.protocol === "http:" && isLocalHost(page.hostname))) return null;
  if (!isLoopbackHost(hostname) && !isLocalHost(hostname)) return null;
  try {
    return await permissions.query({ name: /** @type {PermissionName} */ (getPermissionName(address)) });
  } catch {
    // This browser does not implement the permission.
    return null;
  }
}

/**
 * Return whether the browser denies `page` the local network access that `address` requires. Call it only
 * after a connection failure: Chrome also reports "denied" on local HTTP pages, which it does not block.
 * @param {string} address
 * @param {Pick<URL, "protocol" | "hostname">} page
 */
export async function isLocalNetworkDenied(address, page = location, permissions = navigator.permissions) {
  return (await queryPermission(address, page, permissions))?.state === "denied";
}

/** The limit for a permission prompt, which also applies if the browser never shows one. */
const PROMPT_TIMEOUT_MS = 5 * 60_000;

/**
 * Resolve when a connection to `address` has had `timeoutMs`. The time starts after the user has answered the
 * browser's permission prompt, which suspends the connection.
 * @param {string} address
 * @param {number} timeoutMs
 */
export async function waitForConnectionTimeout(address, timeoutMs) {
  const permission = await queryPermission(address, location, navigator.permissions);
  if (permission?.state === "prompt") {
    await new Promise((resolve) => {
      permission.addEventListener("change", resolve);
      setTimeout(resolve, PROMPT_TIMEOUT_MS);
    });
  }
  await new Promise((resolve) => setTimeout(resolve, timeoutMs));
}
