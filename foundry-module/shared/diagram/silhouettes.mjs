/** The silhouettes. Each draws any number of parts of the kinds that it supports. */

import {
  createEllipse,
  createOutline,
  createSymmetricOutline,
  createTransform,
  createTube,
  distributeEvenly,
} from "./shapes.mjs";

/** @typedef {import("./builder.mjs").DiagramBuilder} DiagramBuilder */
/** @typedef {(builder: DiagramBuilder) => void} Silhouette */

const SKULL = createSymmetricOutline("0,-18 11,-14 14.5,-2 11.5,10 0,18");
const MUZZLE = createSymmetricOutline("0,-15 11,-13 18,0! 11,10 6,19 0,22");
const HORNED = createOutline(
  "-10,-10 -3,-12! 4,-22 16,-29! 9,-13! 17,-17 30,-18! 18,-4! 15,11 -6,17 -27,17! -30,13! -14,9! -35,8! -35,0 -20,-3",
);
const SNOUT = createOutline("16,-6 5,-12 -10,-10 -22,-4 -32,1 -31,8! -12,9! -27,13! -22,17 -4,17 14,11");
const BEAKED = createOutline("15,-6 3,-14 -12,-9! -25,-4 -29,10! -20,6 -12,9! 0,16 14,10");
const HAND = createOutline("12,56 18,54 23,58 25,64! 21,63 21,70 15,71 12,65");

/** Draw the front view from the waist up. @type {Silhouette} */
function drawUpperBody(builder) {
  const heads = builder.getPartIds("head");
  const gap = Math.min(32, 110 / heads.length);
  const headOffsets = heads.map((_, i) => ((heads.length - 1) / 2 - i) * gap);
  for (const [i, x] of headOffsets.entries()) builder.addNeck(i, createTube(`${x * 0.4},48,8 ${x},30,6`));
  for (const { index, side, row, rows } of builder.getPairedParts("arm").reverse()) {
    const transform = createTransform({ x: 28, y: 54, side, turn: -row * Math.min(42, 120 / rows) });
    const shapes = [createTube("0,0,8 7,25,6.4 14,49,4.4"), HAND, createTube("19,73,2.6 21,81,2.1")];
    builder.addLimb("arm", index, shapes.map(transform));
  }
  builder.addPiece("torso", createSymmetricOutline("0,44 14,44 23,50 22.5,68 18,87 21,106 13,115 0,118"));
  const chest = { ...createSymmetricOutline("0,50 16,51 17,66 12,77 0,75"), at: [-8, 63] };
  builder.addOrgans(chest, createTransform({ x: 6, y: 62 }), createEllipse(0, 93, 11.5, 11));
  for (const [i, x] of headOffsets.entries()) {
    builder.addHead(
      i,
      createTransform({ x, y: 19, scale: Math.min(1, gap / 32) }),
      SKULL,
      createEllipse(15.5, 0, 3.6, 6),
    );
  }
}

/** @type {Silhouette} */
function drawUpright(builder) {
  builder.addWings(0, 58, 1);
  builder.addTentacles(0, 70, 0.9);
  const legs = builder.getPairedParts("leg");
  if (legs.length) builder.addTails(createTube("0,0,7 26,30,5.5 50,44,3.6 66,30,1.5"), 4, 108);
  else
    builder.addTails(
      createTube("0,0,19 -2,26,17 -22,52,14 -12,78,11.5 24,82,8.5 52,66,4.6 52,42,1.5"),
      0,
      108,
    );
  for (const { index, side, row, rows } of legs.reverse()) {
    const transform = createTransform({ x: 11, y: 112, side, turn: (-row * 60) / rows });
    const foot = createOutline("0,75 8,75 12,81 18,86 14,89 0,88");
    builder.addLimb("leg", index, [createTube("0,0,10.5 3,36,8 4,69,5"), foot].map(transform));
  }
  if (builder.plan === "plant") {
    builder.addPiece("torso", createSymmetricOutline("0,-6 16,0 22,8! 38,10 44,24! 48,38 34,48 0,56"), "far");
  }
  drawUpperBody(builder);
}

/** Draw the legs of one side of the body, viewed from the left.
 * @param {DiagramBuilder} builder @param {number} visibleSide 1 or -1.
 * @param {number} front @param {number} back @param {number} y */
function drawSideLegs(builder, visibleSide, front, back, y) {
  for (const { index, row, rows } of builder
    .getPairedParts("leg")
    .filter(({ side }) => side === visibleSide)) {
    const isHindLeg = row === rows - 1;
    const leg = createTube(isHindLeg ? "0,-2,13 -5,18,9 7,36,5.2 6,53,4.2" : "0,2,9.5 2,28,6 0,53,4.4");
    const foot = createTransform({ x: isHindLeg ? 6 : 0 })(
      createOutline("4,58 5,65 -4,66 -12,65 -9,60 -4,58"),
    );
    const transform = createTransform({
      x: distributeEvenly(row, rows, front, back) - (visibleSide < 0 ? 13 : 0),
      y,
      turn: visibleSide < 0 ? 12 : -3,
    });
    builder.addLimb("leg", index, [leg, foot].map(transform), visibleSide < 0 ? "far" : "flesh");
  }
}

/** @type {Silhouette} */
function drawCentaur(builder) {
  builder.addWings(30, 104, 0.8);
  builder.addTails(createTube("0,0,4 18,4,6 25,28,6 22,50,1.5"), 86, 114);
  drawSideLegs(builder, -1, 6, 76, 134);
  builder.addPiece("torso", createTube("4,124,23 42,126,20 72,123,21"));
  drawSideLegs(builder, 1, 6, 76, 134);
  drawUpperBody(builder);
}

/** Draw heads on necks that fan out from a point.
 * @param {DiagramBuilder} builder @param {number} x @param {number} y
 * @param {number} lean @param {number} reach */
function drawNecks(builder, x, y, lean, reach) {
  const { length } = builder.getPartIds("head");
  const skull =
    builder.plan === "bird" ? BEAKED : builder.counts.ear ? MUZZLE : builder.counts.wing ? HORNED : SNOUT;
  const [neckLength, fanAngle] = [reach + Math.min(length - 1, 5) * 9, Math.min(75, length * 14)];
  const scale = Math.min(1.15, 2.4 / Math.sqrt(length + 2));
  for (let i = 0; i < length; i++) {
    const transform = createTransform({
      x,
      y,
      turn: lean + distributeEvenly(i, length, fanAngle, -fanAngle),
    });
    builder.addNeck(
      i,
      transform(
        createTube(
          `0,0,${15 / Math.sqrt(length)} 3,${-neckLength / 2},${9 * scale} 0,${-neckLength},${8 * scale}`,
        ),
      ),
    );
    const [headX, headY] = transform(createEllipse(0, -neckLength, 1)).at;
    builder.addHead(
      i,
      createTransform({ x: headX, y: headY, scale }),
      skull,
      createOutline("4,-12! 10,-21 17,-27! 18,-15 15,-4!"),
    );
  }
}

/** Draw the view from the left. @type {Silhouette} */
function drawBeast(builder) {
  const isBiped = builder.getPartIds("leg").length <= 2;
  const [front, back] = isBiped ? [16, 16] : [-30, 38];
  builder.addWings(14, -18, 1.05, -34);
  builder.addTentacles(6, -4, -0.7);
  const scalyTail = createTube("0,0,14 28,10,9 52,8,5.5 62,-12,3.2 54,-28,1.2");
  const featheredTail = createOutline("0,-10! 52,4! 46,11! 54,18! 44,21! 46,30! 0,12!");
  const furryTail = createTube("0,-6,4.5 20,-6,6 32,10,7 42,26,1.5");
  builder.addTails(
    builder.plan === "bird" ? featheredTail : builder.counts.ear ? furryTail : scalyTail,
    isBiped ? 28 : 48,
    isBiped ? 8 : -2,
  );
  drawSideLegs(builder, -1, front, back, isBiped ? 20 : 10);
  /** @param {number} visibleSide */
  const drawArms = (visibleSide) => {
    for (const { index, row } of builder.getPairedParts("arm").filter(({ side }) => side === visibleSide)) {
      const transform = createTransform({ x: -36 + row * 14, y: 8, turn: visibleSide < 0 ? 38 : -8 });
      const shapes = [
        createTube("0,0,6 -7,15,4.4 -18,19,3.4"),
        createEllipse(-25, 21, 5, 4),
        createTube("-30,25,2 -33,30,1.5"),
      ];
      builder.addLimb("arm", index, shapes.map(transform), visibleSide < 0 ? "far" : "flesh");
    }
  };
  drawArms(-1);
  builder.addPiece("torso", createTube(isBiped ? "-22,-6,23 2,2,24 26,8,17" : "-28,0,24 6,-2,20 38,-3,20"));
  drawNecks(builder, isBiped ? -28 : -34, -12, builder.counts.ear ? -30 : -42, builder.counts.ear ? 32 : 46);
  drawSideLegs(builder, 1, front, back, isBiped ? 20 : 10);
  drawArms(1);
  builder.addOrgans(
    createEllipse(-10, -3, 14, 14),
    createTransform({ x: -10, y: -3 }),
    createEllipse(15, isBiped ? -4 : -3, 9, 8),
  );
}

/** @type {Silhouette} */
function drawSerpent(builder) {
  builder.addWings(2, 0, 0.8, -10);
  builder.addTails(createTube("0,0,12 28,-8,9.5 40,-32,6.5 32,-54,3.6 40,-72,1.2"), 34, 80);
  drawNecks(builder, 6, -8, -28, 44);
  builder.addPiece("torso", createTube("6,-8,14 -2,16,15 -32,34,15 -44,60,15 -18,80,14 30,80,12.5"));
  builder.addOrgans(createEllipse(0, 9, 11), createTransform({ y: 9 }), createEllipse(-42, 54, 9, 10));
}

/** @type {Silhouette} */
function drawFish(builder) {
  builder.addWings(0, -16, 0.7, -20);
  builder.addTentacles(-20, 0, 0.7);
  builder.addTails(createOutline("0,-8! 16,-16 40,-38! 31,0 38,30! 16,14 0,8!"), 54, 0);
  builder.addPiece(
    "torso",
    createOutline("-38,-25! -16,-29! 0,-46 16,-52! 15,-25! 56,-9! 56,9! 14,25! 14,44! -10,28! -38,25!"),
  );
  builder.addOrgans(
    createEllipse(-12, 0, 15, 16),
    createTransform({ x: -12, scale: 1.1 }),
    createEllipse(20, 0, 12, 9),
  );
  const skull = createOutline("14,-20! -8,-15 -28,0! -18,6! -22,10! -6,18 14,20! 18,0");
  if (builder.counts.head) builder.addHead(0, createTransform({ x: -54, scale: 1.25 }), skull);
}

/** Draw the view from above. @type {Silhouette} */
function drawCrawler(builder) {
  const isCrab = Boolean(builder.counts.arm);
  for (const { index, side, row, rows } of builder.getPairedParts("leg")) {
    const turn = distributeEvenly(row, rows, isCrab ? -8 : -42, 52);
    const transform = createTransform({ x: 10, y: distributeEvenly(row, rows, -10, 12), side: -side, turn });
    const bend = turn < 0 ? -1 : 1;
    const leg = createTube(`0,0,5 38,${-9 * bend},4.6 66,${6 * bend},3.2`);
    builder.addLimb("leg", index, [leg, createTube(`71,${11 * bend},3 81,${25 * bend},1.3`)].map(transform));
  }
  for (const { index, side, row } of builder.getPairedParts("arm")) {
    const claw = createOutline("28,-36 38,-34 45,-48 40,-66 27,-76! 32,-56! 20,-64! 20,-48");
    const transform = createTransform({ x: 22, y: -14, side: -side, turn: row * 30 });
    builder.addLimb("arm", index, [createTube("0,0,6 24,-12,5.4 32,-30,5"), claw].map(transform));
  }
  builder.addWings(0, 4, 0.7, 50);
  builder.addTails(createTube("0,0,8 4,26,6.5 24,38,5 38,24,1.5"), 0, isCrab ? 24 : 66);
  if (!isCrab)
    builder.addPiece(
      "torso",
      builder.plan === "spider" ? createEllipse(0, 48, 27, 33) : createEllipse(0, 52, 19, 36),
    );
  builder.addPiece("torso", isCrab ? createEllipse(0, 4, 42, 31) : createEllipse(0, 0, 19, 23));
  builder.addOrgans(
    createEllipse(0, -2, 12, 14),
    createTransform({ y: -2 }),
    isCrab ? createEllipse(0, 23, 14, 7) : createEllipse(0, 50, 11, 16),
  );
  const { length } = builder.getPartIds("head");
  const skull = createSymmetricOutline("0,-12 5,-12! 6,-17 2,-23! 10,-18 11,-10! 15.5,-1 11,10 0,13");
  for (let i = 0; i < length; i++) {
    builder.addHead(
      i,
      createTransform({ x: ((length - 1) / 2 - i) * 34, y: -35, scale: 1.2, side: -1 }),
      skull,
    );
  }
}

/** @type {Silhouette} */
function drawOrb(builder) {
  const [stalks, eyes] = [builder.getPartIds("eyestalk"), builder.getPartIds("eye")];
  builder.addWings(0, -8, 1);
  builder.addTentacles(0, 6, 1);
  builder.addTails(createTube("0,0,9 30,30,6 60,26,1.5"), 20, 20);
  for (const [i, id] of stalks.entries()) {
    const transform = createTransform({ turn: distributeEvenly(i, stalks.length, -105, 105) });
    const reach = i % 2 ? 70 : 80;
    builder.addPiece(id, transform(createTube(`0,-34,5.5 ${i % 2 ? 4 : -4},-54,4 0,${-reach},3.4`)));
    const owner = eyes.length > 1 ? (eyes.splice(1, 1)[0] ?? "") : "";
    builder.addRoundEye([owner, id], (shape) => transform(createTransform({ y: -reach, scale: 2 })(shape)));
  }
  builder.addPiece(
    "torso",
    stalks.length ? createEllipse(0, 0, 44) : createSymmetricOutline("0,-58 28,-46 39,-12 30,22 0,38"),
  );
  builder.addOrgans(
    createEllipse(-13, 20, 11, 9),
    createTransform({ x: -13, y: 20 }),
    createEllipse(13, 20, 10, 8),
  );
  builder.addEyes(eyes, "torso", createTransform({ y: -12, scale: stalks.length ? 3 : 2.2 }));
}

/** @type {Silhouette} */
function drawOoze(builder) {
  for (const { id, side, row, rows } of builder.getPairedParts("tentacle")) {
    const transform = createTransform({ x: 18, y: 14, side, turn: distributeEvenly(row, rows, 15, 65) });
    builder.addPiece(id, transform(createTube("0,0,15 -4,-40,8 4,-66,7 -6,-84,10")));
  }
  builder.addPiece(
    "torso",
    createOutline("-6,-34 26,-26 46,6 58,34 78,46 60,55 26,53 4,60 -30,54 -66,55 -76,44 -54,30 -40,-8"),
  );
  builder.addOrgans(
    createEllipse(-14, 24, 14),
    createTransform({ x: -14, y: 24 }),
    createEllipse(20, 28, 11),
  );
  builder.addEyes(builder.getPartIds("eye"), "torso", createTransform({ y: -4, scale: 2 }));
}

/** @type {Silhouette} */
function drawBox(builder) {
  builder.addPiece("torso", createOutline("0,-60! 54,-34! 0,-8! -54,-34!"));
  builder.addPiece("torso", createOutline("-56,-30! -2,-4! -2,62! -56,34!"));
  builder.addPiece("torso", createOutline("56,-30! 2,-4! 2,62! 56,34!"), "far");
}

/** @type {Silhouette} */
function drawSwarm(builder) {
  const flier = createSymmetricOutline("0,-4 3,-2! 8,-7 14,-2! 8,0 3,2! 0,7!");
  for (let i = 0; i < 21; i++) {
    const [x, y] = createTransform({ turn: i * 137.5 })(createEllipse(17 * Math.sqrt(i), 0, 1)).at;
    const transform = createTransform({ x, y, turn: ((i * 53) % 70) - 35, scale: 1.4 - i / 40 });
    builder.addPiece("torso", transform(flier), i % 3 ? "flesh" : "far");
  }
}

/** @type {Silhouette} */
function drawWisp(builder) {
  const flame = createOutline(
    "8,-84! 12,-52 36,-22 44,-44! 54,6 40,48 0,66 -40,48 -52,8 -38,-30! -28,-10! -20,-52",
  );
  builder.addPiece("torso", flame, "far");
  builder.addPiece("torso", createTransform({ y: 24, scale: 0.52, side: -1 })(flame));
}

export const SILHOUETTES = {
  upright: drawUpright,
  centaur: drawCentaur,
  beast: drawBeast,
  serpent: drawSerpent,
  fish: drawFish,
  crawler: drawCrawler,
  orb: drawOrb,
  ooze: drawOoze,
  box: drawBox,
  swarm: drawSwarm,
  wisp: drawWisp,
};
