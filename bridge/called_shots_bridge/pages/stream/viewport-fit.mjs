/** Keeps the overlay's content inside the viewport. */

const MIN_SCALE = 0.5;
const MAX_SCALE = 2;
const SHRINK_FACTOR = 0.95;

/** Return whether `element` overflows `container` vertically. Offsets ignore a running entry animation.
 * @param {HTMLElement} element @param {HTMLElement} container */
const isOverflowing = ({ offsetTop, offsetHeight }, container) =>
  offsetTop < -1 || offsetTop + offsetHeight > container.clientHeight + 1;

/** Apply the largest scale, up to `requestedScale`, at which the children of `container` fit.
 * @param {HTMLElement} container @param {number} requestedScale
 * @param {boolean} isScrolling Whether to hide the overflowing children instead, as for old log rows. */
export function fitToViewport(container, requestedScale, isScrolling) {
  const children = /** @type {HTMLElement[]} */ ([...container.children]);
  let scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, requestedScale));
  const applyScale = () => document.documentElement.style.setProperty("--scale", String(scale));
  applyScale();
  const requiredChildren = isScrolling ? children.slice(-1) : children;
  while (scale > MIN_SCALE && requiredChildren.some((child) => isOverflowing(child, container))) {
    scale *= SHRINK_FACTOR;
    applyScale();
  }
  const overflowing = children.filter((child) => isScrolling && isOverflowing(child, container));
  for (const child of children) child.style.visibility = overflowing.includes(child) ? "hidden" : "";
}
