/** Accumulates the pieces of a diagram, and draws the features that silhouettes share. */

import {
  createEllipse,
  createOutline,
  createSymmetricOutline,
  createTransform,
  createTube,
  distributeEvenly,
} from "./shapes.mjs";

/** @typedef {import("./shapes.mjs").Shape} Shape */
/** @typedef {(shape: Shape) => Shape} Transform */
/**
 * @typedef {object} Piece
 * @property {string[]} owners The part's id, then fallback ids in case that part is not listed.
 * @property {Shape} shape
 * @property {"flesh" | "far" | "eye" | "pupil" | "organ"} look An organ is drawn only if it is listed.
 */

/** Parts beyond this count are drawn as markers below the silhouette. */
const MAX_PARTS_PER_KIND = 24;
const QUADRANTS = ["front-left", "front-right", "rear-left", "rear-right"];
const ALMOND_EYE = createOutline("-4.2,1.8! -1,-2.4 5,-2.4! 2,2.6");
const HEART = createSymmetricOutline("0,-3! 3,-6 6.5,-4 6,1 0,7!");
const BAT_WING = createOutline(
  "0,0! 14,-26 36,-50! 62,-44 88,-22! 72,-18 68,2! 54,-3 44,16! 32,8 18,22! 10,14 0,14!",
);
const FEATHERED_WING = createOutline(
  "0,0! 12,-26 40,-44 90,-52! 82,-38 68,-31! 82,-29! 72,-17 58,-14! 69,-8! 57,0 44,-1! 51,9! 38,12 28,8! 30,19! 14,19 0,14!",
);

export class DiagramBuilder {
  /** From back to front. @type {Piece[]} */
  pieces = [];

  /** @param {Record<string, number>} counts @param {string} plan */
  constructor(counts, plan) {
    this.counts = counts;
    this.plan = plan;
  }

  /** Return the ids that the rules assign to the parts of `kind`. @param {string} kind */
  getPartIds(kind) {
    const count = this.counts[kind] ?? 0;
    if (count === 1) return [kind];
    if (count === 2) return [`left-${kind}`, `right-${kind}`];
    if (count === 4 && ["leg", "foot"].includes(kind))
      return QUADRANTS.map((quadrant) => `${quadrant}-${kind}`);
    return Array.from({ length: Math.min(count, MAX_PARTS_PER_KIND) }, (_, i) => `${kind}-${i + 1}`);
  }

  /** Arrange the parts of `kind` in rows of two. `side` is 1 for the creature's left.
   * @param {string} kind */
  getPairedParts(kind) {
    const ids = this.getPartIds(kind);
    const rows = Math.ceil(ids.length / 2);
    return ids.map((id, index) => ({ id, index, side: index % 2 ? -1 : 1, row: index >> 1, rows }));
  }

  /** @param {string | string[]} owners @param {Shape} shape @param {Piece["look"]} look */
  addPiece(owners, shape, look = "flesh") {
    this.pieces.push({ owners: [owners].flat(), shape, look });
  }

  /** @param {string[]} owners @param {Transform} transform */
  addRoundEye(owners, transform) {
    this.addPiece(owners, transform(createEllipse(0, 0, 4)), "eye");
    this.addPiece(owners, transform(createEllipse(0, 0, 1, 2.9)), "pupil");
  }

  /** Add eyes in rows of up to four, within a width of 24.
   * @param {string[]} ids @param {string} parentId @param {Transform} transform */
  addEyes(ids, parentId, transform) {
    const radius = [0, 5.5, 4][ids.length] ?? 2.8;
    ids.forEach((id, i) => {
      const columnCount = Math.min(4, ids.length - (i & ~3));
      const x = ((columnCount - 1) / 2 - (i % 4)) * radius * (ids.length > 2 ? 2.2 : 2.9);
      const y = ((i >> 2) - (Math.ceil(ids.length / 4) - 1) / 2) * radius * 2.2;
      const positionEye = createTransform({ x: Math.abs(x), y, scale: radius / 4, side: x < 0 ? -1 : 1 });
      if (ids.length === 2) this.addPiece([id, parentId], transform(positionEye(ALMOND_EYE)), "eye");
      else this.addRoundEye([id, parentId], (shape) => transform(positionEye(shape)));
    });
  }

  /** Add the head at `index`, with its share of the eyes and ears.
   * @param {number} index @param {Transform} transform @param {Shape} skull @param {Shape} [ear] */
  addHead(index, transform, skull, ear) {
    const heads = this.getPartIds("head");
    /** @param {string} kind */
    const getIdsForHead = (kind) => {
      const countPerHead = Math.ceil(this.getPartIds(kind).length / heads.length);
      return this.getPartIds(kind).slice(index * countPerHead, (index + 1) * countPerHead);
    };
    for (const [i, id] of getIdsForHead("ear").slice(0, 2).entries()) {
      if (ear) this.addPiece([id, heads[index]], transform(createTransform({ side: i ? -1 : 1 })(ear)));
    }
    // The label is on the brow, so that it is not mistaken for that of the eyes.
    this.addPiece(heads[index], transform({ ...skull, at: [0, -9] }));
    this.addEyes(getIdsForHead("eye"), heads[index], transform);
  }

  /** @param {number} index @param {Shape} shape */
  addNeck(index, shape) {
    this.addPiece([this.getPartIds("neck")[index] ?? "", "torso"], shape);
  }

  /** @param {Shape} chest @param {Transform} heartTransform @param {Shape} vitals */
  addOrgans(chest, heartTransform, vitals) {
    this.addPiece("chest", chest, "organ");
    this.addPiece("vitals", vitals, "organ");
    this.addPiece("heart", heartTransform(HEART), "organ");
  }

  /** Add a limb and its extremities. `shapes` runs from proximal to distal.
   * @param {"arm" | "leg"} kind @param {number} index @param {Shape[]} shapes @param {Piece["look"]} [look] */
  addLimb(kind, index, shapes, look) {
    const kinds = kind === "arm" ? ["arm", "hand", "finger"] : ["leg", "foot"];
    const ids = kinds.map((segmentKind) => this.getPartIds(segmentKind)[index] ?? "");
    for (const [i, shape] of shapes.entries()) this.addPiece(ids.slice(0, i + 1).reverse(), shape, look);
  }

  /** @param {number} x @param {number} y @param {number} scale */
  addWings(x, y, scale, turn = 0) {
    const wing = ["bird", "winged", "winged-quadruped"].includes(this.plan) ? FEATHERED_WING : BAT_WING;
    for (const { id, side, row } of this.getPairedParts("wing").reverse()) {
      const transform = createTransform({
        x: 2,
        y,
        side,
        turn: turn + row * 35,
        scale: scale / (1 + row / 6),
      });
      this.addPiece(id, createTransform({ x })(transform(wing)), "far");
    }
  }

  /** @param {Shape} shape @param {number} x @param {number} y */
  addTails(shape, x, y) {
    const ids = this.getPartIds("tail");
    const fanAngle = Math.min(50, ids.length * 12);
    for (const [i, id] of ids.entries()) {
      this.addPiece(
        id,
        createTransform({ x, y, turn: distributeEvenly(i, ids.length, -fanAngle, fanAngle) })(shape),
      );
    }
  }

  /** Add tentacles that fan out below a point.
   * @param {number} x @param {number} y @param {number} scale */
  addTentacles(x, y, scale) {
    for (const { id, side, row, rows } of this.getPairedParts("tentacle").reverse()) {
      const radius = Math.min(8, 22 / rows);
      const shape = createTube(
        `0,22,${radius} 3,50,${radius * 0.9} -5,74,${radius * 0.6} 3,94,2.6 14,92,1.3`,
      );
      const turn = -distributeEvenly(row, rows, 14, Math.min(85, 24 * rows + 4));
      this.addPiece(id, createTransform({ x })(createTransform({ y, side, scale, turn })(shape)));
    }
  }
}
