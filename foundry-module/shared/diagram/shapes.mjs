/** Shapes as lists of points, so that they can be translated, rotated and mirrored. */

/** @typedef {{ points: number[][], at: number[] }} Shape `at` is the position of the label. */

const STEPS_PER_SEGMENT = 8;

/** @param {string} text Such as "0,0 10,5! 0,10". A `!` makes a corner. */
function parsePoints(text) {
  return text.split(" ").flatMap((token) => {
    const point = token.split(",").map(Number.parseFloat);
    return token.endsWith("!") ? [point, point] : [point];
  });
}

/** Sample a Catmull-Rom spline through `points` of any dimension.
 * @param {number[][]} points @param {boolean} isClosed */
function interpolateSpline(points, isClosed) {
  const { length } = points;
  /** @param {number} i */
  const getPoint = (i) => points[isClosed ? (i + length) % length : Math.max(0, Math.min(length - 1, i))];
  return Array.from(
    { length: isClosed ? length * STEPS_PER_SEGMENT : (length - 1) * STEPS_PER_SEGMENT + 1 },
    (_, step) => {
      const [i, t] = [Math.floor(step / STEPS_PER_SEGMENT), (step % STEPS_PER_SEGMENT) / STEPS_PER_SEGMENT];
      if (getPoint(i) === getPoint(i + 1)) return getPoint(i);
      return getPoint(i).map((b, axis) => {
        const [a, c, d] = [-1, 1, 2].map((offset) => getPoint(i + offset)[axis]);
        return b + (t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))) / 2;
      });
    },
  );
}

/** @param {number[][]} knots @returns {Shape} */
function createClosedShape(knots) {
  const at = [0, 1].map((axis) => knots.reduce((sum, knot) => sum + knot[axis], 0) / knots.length);
  return { points: interpolateSpline(knots, true), at };
}

/** Create a closed curve through the points in `text`. @param {string} text */
export const createOutline = (text) => createClosedShape(parsePoints(text));

/** Create a closed curve from its right half, which starts and ends at x = 0. @param {string} text */
export function createSymmetricOutline(text) {
  const rightHalf = parsePoints(text);
  const mirrored = new Map(rightHalf.map((point) => [point, [-point[0], point[1]]]));
  const leftHalf = rightHalf.filter(([x]) => x !== 0).map((point) => mirrored.get(point) ?? point);
  return createClosedShape([...rightHalf, ...leftHalf.reverse()]);
}

/** @param {number} x @param {number} y @param {number} rx @returns {Shape} */
export function createEllipse(x, y, rx, ry = rx) {
  const angles = Array.from({ length: 40 }, (_, i) => (i * Math.PI) / 20);
  return { points: angles.map((a) => [x + rx * Math.cos(a), y + ry * Math.sin(a)]), at: [x, y] };
}

/** Create a tube with round caps along a spine of "x,y,radius" points.
 * @param {string} text @returns {Shape} */
export function createTube(text) {
  const spine = interpolateSpline(parsePoints(text), false);
  /** @param {number} i @param {number} halfTurns */
  const getEdgePoint = (i, halfTurns) => {
    const [[x, y, radius], from, to] = [spine[i], spine[i - 1] ?? spine[i], spine[i + 1] ?? spine[i]];
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]) + halfTurns * Math.PI;
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  };
  const cap = Array.from({ length: 11 }, (_, i) => (i + 1) / 12);
  const points = [
    ...spine.map((_, i) => getEdgePoint(i, -0.5)),
    ...cap.map((t) => getEdgePoint(spine.length - 1, t - 0.5)),
    ...spine.map((_, i) => getEdgePoint(i, 0.5)).reverse(),
    ...cap.map((t) => getEdgePoint(0, t + 0.5)),
  ];
  return { points, at: spine[spine.length >> 1].slice(0, 2) };
}

/**
 * Return a function that scales a shape, rotates it clockwise by `turn` degrees, translates it, and then
 * mirrors it if `side` is -1.
 * @param {{ x?: number, y?: number, turn?: number, scale?: number, side?: number }} options
 * @returns {(shape: Shape) => Shape}
 */
export function createTransform({ x = 0, y = 0, turn = 0, scale = 1, side = 1 }) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) => f((turn * Math.PI) / 180) * scale);
  /** @param {number[]} point */
  const transformPoint = ([a, b]) => [side * (x + a * cos - b * sin), y + a * sin + b * cos];
  return ({ points, at }) => ({ points: points.map(transformPoint), at: transformPoint(at) });
}

/** Return the value at `index` of `count` evenly spaced values. A single value is the midpoint.
 * @param {number} index @param {number} count @param {number} from @param {number} to */
export const distributeEvenly = (index, count, from, to) =>
  from + (to - from) * (count > 1 ? index / (count - 1) : 0.5);
