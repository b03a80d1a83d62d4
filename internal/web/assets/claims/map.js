// Draws an asteroid and its claims.

/** @import { Camera } from "../stage/camera.js" */
/** @import { TileLayer } from "./layers.js" */
import { clamp, clip, overlaps } from "../common/rect.js";
import { PALETTE, grid, outline, stroke, theme } from "../stage/paint.js";
import { ClaimLayer } from "./layers.js";

const [NAMELESS, REDACTED] = ["#a3abb8", "#cdbb9b"];
/** The colors that stand out from the land, and on which dark text is legible. */
const OWNER_COLORS = [0, 1, 2, 3, 6, 7].map((i) => PALETTE[i]);
const FONT = "12px system-ui, sans-serif";

/**
 * @typedef {object} Mark
 * @property {Rect} plot
 * @property {string} color
 * @property {string} [label]
 * @property {boolean} [below] Puts the label under the plot, clear of another's.
 */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Asteroid} asteroid
 * @param {ClaimLayer | TileLayer | undefined} layer
 * @param {Mark[]} marks
 */
export function drawMap(pen, camera, asteroid, layer, marks) {
  const view = camera.visible();
  drawLand(pen, camera, asteroid.bounds ?? camera.world);
  if (layer instanceof ClaimLayer) {
    pen.globalAlpha = asteroid.allow_overlaps ? 0.7 : 1;
    drawClaims(pen, camera, [...layer.claims.values()].filter((claim) => overlaps(view, claim)));
    pen.globalAlpha = 1;
  } else if (layer) {
    drawTileLayer(pen, camera, layer);
  }
  if (asteroid.extent) grayUnloaded(pen, camera, asteroid.extent, layer?.window);
  for (const mark of marks) {
    if (overlaps(view, mark.plot)) drawMark(pen, camera, mark);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Rect} land
 */
function drawLand(pen, camera, land) {
  if (!overlaps(camera.visible(), land)) return;
  pen.beginPath();
  pen.rect(...camera.project(land));
  pen.fillStyle = theme().land;
  pen.fill();
  stroke(pen, theme().quiet, 1.5);
  const finest = 10 ** Math.max(0, Math.ceil(Math.log10(8 / camera.scale)));
  pen.globalAlpha = 0.5;
  for (const spacing of [finest, 10 * finest]) grid(pen, camera, clip(camera.visible(), land), spacing);
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {TileLayer} layer
 */
function drawTileLayer(pen, camera, { tiles }) {
  pen.imageSmoothingEnabled = false;
  for (const { land, image } of tiles.values()) {
    // Whole pixels leave no seam between two tiles.
    const [left, right] = [land.x, land.x + land.width].map((x) => Math.round(camera.left(x)));
    const [top, bottom] = [land.y, land.y + land.height].map((y) => Math.round(camera.top(y)));
    pen.drawImage(image, left, top, right - left, bottom - top);
  }
}

/**
 * Grays the land that may be claimed but is not loaded yet, so that it cannot pass for free.
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Rect} extent
 * @param {Rect | undefined} known
 */
function grayUnloaded(pen, camera, extent, known) {
  pen.beginPath();
  pen.rect(...camera.project(extent));
  if (known && overlaps(known, extent)) pen.rect(...camera.project(clip(known, extent)));
  pen.fillStyle = theme().line;
  pen.fill("evenodd");
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Claim[]} claims
 */
function drawClaims(pen, camera, claims) {
  /** @type {Map<string, Claim[]>} Changing the color costs more than filling a plot. */
  const byColor = new Map([NAMELESS, REDACTED, ...OWNER_COLORS].map((color) => [color, []]));
  for (const claim of claims) byColor.get(colorOf(claim))?.push(claim);
  for (const [color, alike] of byColor) {
    pen.fillStyle = color;
    for (const claim of alike) {
      const [x, y, width, height] = camera.project(claim);
      const gap = Math.min(width, height) > 4 ? 1 : 0;
      const [left, top] = [Math.round(x) + gap, Math.round(y) + gap];
      pen.fillRect(left, top, Math.max(2, Math.round(x + width) - left), Math.max(2, Math.round(y + height) - top));
    }
  }

  for (const claim of claims) {
    if (claim.expires_at) drawHatching(pen, camera.project(claim));
  }

  Object.assign(pen, { font: FONT, textAlign: "center", textBaseline: "middle", fillStyle: "#111317" });
  for (const claim of claims) {
    if (!claim.owner || claim.width * camera.scale < 24 || claim.height * camera.scale < 15) continue;
    const [x, y, width, height] = camera.project(claim);
    if (pen.measureText(claim.owner).width < width - 4) pen.fillText(claim.owner, x + width / 2, y + height / 2 + 1);
  }
}

/**
 * Stripes a hold.
 * @param {CanvasRenderingContext2D} pen
 * @param {[number, number, number, number]} box
 */
function drawHatching(pen, [x, y, width, height]) {
  pen.beginPath();
  for (let along = 4; along < width + height; along += 8) {
    pen.moveTo(x + Math.max(0, along - height), y + Math.min(along, height));
    pen.lineTo(x + Math.min(along, width), y + Math.max(0, along - width));
  }
  stroke(pen, "#fff9", 2.5);
}

/** @param {Claim} claim */
function colorOf({ owner, redacted }) {
  if (!owner) return redacted ? REDACTED : NAMELESS;
  let hash = 0x811c9dc5; // FNV-1a
  for (let i = 0; i < owner.length; i++) hash = Math.imul(hash ^ owner.charCodeAt(i), 0x01000193) >>> 0;
  return OWNER_COLORS[(hash >>> 10) % OWNER_COLORS.length]; // Its lowest bits are poorly mixed.
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} camera
 * @param {Mark} mark
 */
function drawMark(pen, camera, { plot, color, label, below }) {
  const box = camera.project(plot);
  outline(pen, box, color);
  if (!label) return;
  Object.assign(pen, { font: `bold ${FONT}`, textAlign: "left", textBaseline: "middle", fillStyle: color });
  const [width, height] = [pen.measureText(label).width + 12, 19];
  const x = clamp(box[0] - 1, 0, camera.width - width);
  const y = clamp(below ? box[1] + box[3] + 4 : box[1] - height - 4, 0, camera.height - height);
  pen.beginPath();
  pen.roundRect(x, y, width, height, 4);
  pen.fill();
  pen.fillStyle = theme().paper;
  pen.fillText(label, x + 6, y + height / 2 + 1);
}
