// Draws a Go board in the colors of the server's pictures. A point is the middle of a square of the camera's.

/** @import { Camera } from "../stage/camera.js" */
/** @import { Analysis } from "./game.js" */
import { circle, cross, stroke, theme } from "../stage/paint.js";
import { borderColor } from "./game.js";

const [WOOD, LINE, REGION, UNSURE] = ["#e2b96c", "#3d2c14", "#9fd4f5", "#d55e00"];
const NOBODY = "#77736a";

/**
 * The kinds of tag on the board, as the key beside it lists them.
 * @param {Analysis} analysis
 */
export const tagsOf = ({ count, fills }) => [
  { name: "In seki", letter: "S", color: "#0072b2", points: count?.seki_points },
  { name: "False eye", letter: "F", color: "#7b2d8e", points: count?.false_eyes },
  { name: "Forced fill", letter: "+", color: "#00784f", points: count?.forced_fills },
  { name: "Enclosed by the fills", letter: "E", color: "#00784f", points: fills?.enclosed },
  { name: "Open border", letter: "!", color: "#c81e1e", points: count?.open_points },
].filter(({ points }) => points?.length);

/** @type {Record<string, {body: string, sheen: string, rim: string, plain: string} | undefined>} */
const MATERIALS = {
  B: { body: "#0e0e10", sheen: "#5c5e63", rim: "#000", plain: "#000" },
  W: { body: "#d9d8d2", sheen: "#fff", rim: "#77736a", plain: "#fff" },
};

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {string[]} rows
 * @param {Analysis | undefined} analysis
 * @param {Point[]} region
 */
export function drawGoban(pen, camera, rows, analysis, region) {
  const count = analysis?.count;
  const { scale, world } = camera;
  pen.fillStyle = WOOD;
  pen.fillRect(...camera.project(world));

  pen.beginPath();
  for (const { x, y } of region) pen.rect(camera.left(x), camera.top(y), scale, scale);
  pen.fillStyle = REGION;
  pen.fill();

  // From here on a point is at whole coordinates.
  pen.save();
  pen.translate(camera.left(0.5), camera.top(0.5));
  pen.scale(scale, scale);
  drawLines(pen, world, 1 / scale);
  const dead = new Set(count?.dead.map(({ x, y }) => y * world.width + x));
  const view = camera.visible();
  for (let y = view.y; y < view.y + view.height; y++) {
    for (let x = view.x; x < view.x + view.width; x++) {
      drawPoint(pen, { x, y }, rows[y][x], analysis?.ownership[y][x] ?? ".", dead.has(y * world.width + x), scale);
    }
  }
  for (const { x, y } of count?.chains.flatMap((chain) => (chain.unsure ? chain.points : [])) ?? []) {
    circle(pen, x, y, 0.43);
    stroke(pen, UNSURE, 0.09);
  }
  for (const gap of count?.open_points ?? []) {
    circle(pen, gap.x, gap.y, 0.41); // A ring around its tag, in the color of the stone that would close it.
    stroke(pen, count && borderColor(count, gap) === "BLACK" ? "#000" : "#fff", 0.16);
  }
  pen.restore();
  for (const tag of analysis ? tagsOf(analysis) : []) drawTags(pen, camera, tag);
  if (scale >= 16) drawCoordinates(pen, camera);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Rect} board
 * @param {number} pixel
 */
function drawLines(pen, { width, height }, pixel) {
  const weight = Math.min(pixel, 0.08);
  pen.fillStyle = LINE;
  for (let x = 0; x < width; x++) pen.fillRect(x - weight / 2, 0, weight, height - 1);
  for (let y = 0; y < height; y++) pen.fillRect(0, y - weight / 2, width - 1, weight);
  const stars = starLines(width).flatMap((x) => starLines(height).map((y) => ({ x, y })));
  if (stars.length === 4 && width % 2 === 1 && height % 2 === 1) stars.push({ x: (width - 1) / 2, y: (height - 1) / 2 });
  for (const { x, y } of stars) {
    circle(pen, x, y, 0.07);
    pen.fill();
  }
}

/** @param {number} side */
function starLines(side) {
  if (side < 9 || side > 52) return [];
  const inset = side < 13 ? 2 : 3;
  return [inset, side - 1 - inset, ...(side > 13 && side % 2 === 1 ? [(side - 1) / 2] : [])];
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} at
 * @param {string} stone B, W or a dot.
 * @param {string} owner b, w, n or a dot.
 * @param {boolean} dead
 * @param {number} scale
 */
function drawPoint(pen, { x, y }, stone, owner, dead, scale) {
  const material = MATERIALS[stone];
  if (material && scale < 8) {
    pen.fillStyle = material.plain;
    pen.fillRect(x - 0.45, y - 0.45, 0.9, 0.9);
  } else if (material) {
    const shading = pen.createRadialGradient(x - 0.16, y - 0.18, 0.02, x - 0.05, y - 0.05, 0.5);
    shading.addColorStop(0, material.sheen);
    shading.addColorStop(1, material.body);
    pen.globalAlpha = dead ? 0.45 : 1;
    pen.fillStyle = shading;
    circle(pen, x, y, 0.47);
    pen.fill();
    stroke(pen, material.rim, 0.02);
    pen.globalAlpha = 1;
  }
  const mark = MATERIALS[owner.toUpperCase()];
  if (dead) {
    cross(pen, x, y, 0.17);
    stroke(pen, stone === "B" ? "#fff" : "#000", 0.08);
  } else if (mark && !material) {
    pen.fillStyle = mark.plain;
    pen.fillRect(x - 0.14, y - 0.14, 0.28, 0.28);
  } else if (owner === "n") {
    pen.fillStyle = NOBODY;
    circle(pen, x, y, 0.11);
    pen.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {{points?: Point[], letter: string, color: string}} tag
 */
function drawTags(pen, camera, { points = [], letter, color }) {
  const radius = 0.34 * camera.scale;
  Object.assign(pen, { font: `bold ${1.3 * radius}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  for (const point of points) {
    const [x, y] = [camera.left(point.x + 0.5), camera.top(point.y + 0.5)];
    pen.fillStyle = color;
    circle(pen, x, y, radius);
    pen.fill();
    pen.fillStyle = "#fff";
    pen.fillText(letter, x, y + radius / 12);
  }
}

/**
 * Numbers the lines as the API does.
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 */
function drawCoordinates(pen, camera) {
  Object.assign(pen, { font: "10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: theme().quiet });
  for (let x = 0; x < camera.world.width; x++) pen.fillText(String(x), camera.left(x + 0.5), camera.top(0) - 8);
  for (let y = 0; y < camera.world.height; y++) pen.fillText(String(y), camera.left(0) - 8, camera.top(y + 0.5));
}
