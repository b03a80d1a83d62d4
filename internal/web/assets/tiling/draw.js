// Draws a tiling as the server's pictures do: tiles set in grout, and a cross on the defect.

/** @import { Camera } from "../stage/camera.js" */
/** @import { Patch } from "./patch.js" */
import { PALETTE, circle, cross, grid, outline, stroke, theme } from "../stage/paint.js";
import { isRecursive, whole } from "./board.js";
import { quadrantAround } from "./steps.js";

const GROUT = "#22252b";

/**
 * The grout lies along the top and left of each square, so the board's right and bottom edges stick out by this many pixels.
 * @param {number} pitch Pixels to a square.
 */
export const groutWidth = (pitch) => (pitch < 4 ? 0 : 1 + Math.floor(pitch / 24));

/**
 * @param {Pen} pen
 * @param {Camera} camera
 * @param {Patch} patch
 * @param {Tile[]} tiles Those of the patch that are in view.
 * @param {number} laid How many of them to show.
 */
export function drawTiling(pen, camera, { board, block, window, picture }, tiles, laid) {
  pen.fillStyle = theme().land;
  pen.fillRect(...camera.project(whole(board)));
  if (camera.scale * block >= 5) grid(pen, camera, camera.visible(), block);
  pen.beginPath();
  pen.rect(...camera.project(whole(board)));
  stroke(pen, theme().quiet, 1);

  if (picture && window) {
    pen.drawImage(picture, camera.left(window.x), camera.top(window.y), window.width * camera.scale, window.height * camera.scale);
  }
  drawTiles(pen, camera, tiles.slice(0, laid), block, isRecursive(board));
  const newest = laid < tiles.length ? tiles[laid - 1] : undefined;
  if (newest && isRecursive(board)) outline(pen, camera.project(quadrantAround(newest, block)), theme().ink);
  if (board.defect) drawDefect(pen, camera, board.defect);
}

/**
 * @param {Pen} pen
 * @param {Camera} camera
 * @param {Tile[]} tiles
 * @param {number} block
 * @param {boolean} recursive
 */
function drawTiles(pen, camera, tiles, block, recursive) {
  const pitch = camera.scale * block;
  const grout = groutWidth(pitch);
  /** @param {number} pixels */
  const snap = (pixels) => Math.round(pixels * devicePixelRatio) / devicePixelRatio;

  /** @type {(tile: Tile, before: number, after: number) => void} */
  const fill = ({ x, y, gap }, before, after) => {
    const [left, top] = [camera.left(x * block), camera.top(y * block)];
    /** @type {(column: number, row: number, columns: number, rows: number) => void} */
    const bar = (column, row, columns, rows) => {
      const [x0, y0] = [snap(left + column * pitch) + before, snap(top + row * pitch) + before];
      pen.fillRect(x0, y0, snap(left + (column + columns) * pitch) + after - x0, snap(top + (row + rows) * pitch) + after - y0);
    };
    bar(0, gap.startsWith("top") ? 1 : 0, 2, 1);
    bar(gap.endsWith("left") ? 1 : 0, 0, 1, 2);
  };

  pen.fillStyle = GROUT;
  if (grout > 0) tiles.forEach((tile) => fill(tile, 0, grout));

  // Changing the color costs more than filling a tile.
  const byColor = PALETTE.map(() => /** @type {Tile[]} */ ([]));
  for (const tile of tiles) byColor[colorOf(tile, recursive)].push(tile);
  byColor.forEach((alike, color) => {
    pen.fillStyle = PALETTE[color];
    for (const tile of alike) fill(tile, grout, 0);
  });
}

/**
 * A color from a tile's place alone, such that neighbors differ.
 * @param {Tile} tile
 * @param {boolean} recursive
 */
function colorOf({ x, y }, recursive) {
  if (!recursive) return ((x % 8) + 3 * (y % 8)) % 8;
  return x % 2 === 1 ? 2 : (x / 2 + Math.floor(y / 2)) % 2;
}

/**
 * @param {Pen} pen
 * @param {Camera} camera
 * @param {Point} defect
 */
function drawDefect(pen, camera, defect) {
  const side = Math.max(camera.scale, 3);
  const [x, y] = [camera.left(defect.x) + camera.scale / 2, camera.top(defect.y) + camera.scale / 2];
  pen.fillStyle = "#000";
  pen.fillRect(x - side / 2, y - side / 2, side, side);
  if (side >= 14) {
    cross(pen, x + 0.5, y + 0.5, side / 4);
    stroke(pen, "#fff", side / 8);
  } else {
    circle(pen, x, y, 14);
    stroke(pen, "#000", 6);
    stroke(pen, "#fff", 2.5);
  }
}
