// Makes thumbnails of token art, and remembers which of them the server has.
import { getReplacementName } from "./concealed-names.mjs";

const THUMBNAIL_PIXELS = 192;
const THUMBNAIL_QUALITY = 0.8;
/** The server's limit of 32 KiB, in base64 characters. */
const MAX_IMAGE_LENGTH = 43_688;
/** Foundry's placeholder icons are SVG files, so those are excluded with the videos. */
const UNSUPPORTED_SOURCE_PATTERN = /\.(svg|webm|mp4|m4v|ogv)(\?|$)/i;

/** The key of each thumbnail that the server has, by the URL of its source. @type {Map<string, string>} */
export const storedPortraitKeys = new Map();

/** Return the URL of the art that players see on `token`, if it may be a portrait.
 * @param {GameActor} actor @param {TokenDocument | null} token */
export function getPortraitSource(actor, token) {
  if (!token || token.hidden || token.alpha === 0 || getReplacementName(actor) !== undefined)
    return undefined;
  const source = (token.ring?.enabled && token.ring.subject.texture) || token.texture.src;
  return source && !UNSUPPORTED_SOURCE_PATTERN.test(source) ? source : undefined;
}

/** @param {GameActor} actor @param {TokenDocument | null} token */
export const getPortraitKey = (actor, token) => storedPortraitKeys.get(getPortraitSource(actor, token) ?? "");

/**
 * Return a thumbnail of `source` in base64, with a key derived from its content. Return null if the image is
 * missing, is from an origin that forbids reading it, or does not compress below the limit.
 * @param {string} source
 * @returns {Promise<{ key: string, image: string } | null>}
 */
export async function createThumbnail(source) {
  const original = Object.assign(new Image(), { crossOrigin: "anonymous" });
  // Unlike `decode()`, these events also fire in a hidden tab.
  const { type } = await new Promise((resolve) =>
    Object.assign(original, { onload: resolve, onerror: resolve, src: source }),
  );
  if (type !== "load") return null;
  const scale = Math.min(1, THUMBNAIL_PIXELS / Math.max(original.width, original.height));
  const [width, height] = [original.width, original.height].map((side) => Math.ceil(side * scale));
  const element = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (element.getContext("2d"));
  context.imageSmoothingQuality = "high";
  try {
    context.drawImage(original, 0, 0, width, height);
    const [, image] = element.toDataURL("image/webp", THUMBNAIL_QUALITY).split(",");
    return image && image.length <= MAX_IMAGE_LENGTH ? { key: hashText(image), image } : null;
  } catch {
    return null; // the canvas is tainted
  }
}

/** Return the 64-bit FNV-1a hash of `text`. `crypto.subtle` is missing on an HTTP page. @param {string} text */
function hashText(text) {
  let hash = 0xcbf29ce484222325n;
  for (const character of text)
    hash = BigInt.asUintN(64, (hash ^ BigInt(character.charCodeAt(0))) * 0x100000001b3n);
  return hash.toString(16);
}
