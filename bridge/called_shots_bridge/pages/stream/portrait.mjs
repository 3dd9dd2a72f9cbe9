/** Renders token portraits. An `img` cannot send the token in a header, so each is fetched and drawn on a canvas. */

import { fetchApi } from "../lib/api.mjs";
import { embedElement } from "../lib/dom.mjs";

const MAX_CACHED_IMAGES = 200;

/** By portrait id, oldest first.
 * @type {Map<string, Promise<ImageBitmap>>} */
const imageRequests = new Map();

/** Return an element that gets `data-loaded` once it shows the portrait `id`. It stays empty on a failure.
 * @param {string} id */
export function renderPortrait(id) {
  return embedElement(id, () => {
    const canvas = Object.assign(document.createElement("canvas"), { className: "portrait" });
    loadImage(id).then(
      (image) => drawImage(canvas, image),
      () => imageRequests.delete(id),
    );
    return canvas;
  });
}

/** @param {string} id */
function loadImage(id) {
  const request =
    imageRequests.get(id) ??
    fetchApi(location.hash.slice(1), `portraits/${id}`)
      .then((response) => response.blob())
      .then((blob) => createImageBitmap(blob));
  imageRequests.set(id, request);
  if (imageRequests.size > MAX_CACHED_IMAGES) imageRequests.delete([...imageRequests.keys()][0]);
  return request;
}

/** @param {HTMLCanvasElement} canvas @param {ImageBitmap} image */
function drawImage(canvas, image) {
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  canvas.toggleAttribute("data-loaded", true);
}
