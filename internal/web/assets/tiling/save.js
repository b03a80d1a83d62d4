// Saves the tiling as it is on screen.

/** @import { Camera } from "../stage/camera.js" */
/** @import { Patch } from "./patch.js" */
/** @import { Steps } from "./steps.js" */
import { download, element } from "../common/dom.js";
import { clip, covers } from "../common/rect.js";
import { invalid } from "../common/rejection.js";
import { figure, plotAt } from "../common/words.js";
import { titleOf, whole } from "./board.js";
import { drawTiling, groutWidth } from "./draw.js";

/**
 * Returns the name of the file.
 * @param {string} format png or svg.
 * @param {Camera} camera
 * @param {Patch} patch
 * @param {Steps} steps
 */
export async function savePicture(format, camera, patch, steps) {
  const [left, top, width, height] = camera.project(whole(patch.board));
  const [x, y] = [left, top].map(Math.round);
  const [right, bottom] = [left + width, top + height].map((edge) => Math.round(edge) + groutWidth(camera.scale * patch.block));
  const crop = clip({ x, y, width: right - x, height: bottom - y }, { x: 0, y: 0, width: camera.width, height: camera.height });
  const { title, name } = describe(camera.visible(), patch, steps);
  /** @param {Pen} pen */
  const draw = (pen) => drawTiling(pen, camera, patch, steps.tiles, steps.laid);
  download(format === "svg" ? toSvg(draw, crop, title) : await toPng(draw, crop), `${name}.${format}`);
  return `${name}.${format}`;
}

/**
 * Names the board, and each way in which the picture shows less than all of it.
 * @param {Rect} view
 * @param {Patch} patch
 * @param {Steps} steps
 */
function describe(view, { board, block }, { tiles, laid }) {
  const title = [`A tiling of ${titleOf(board)}`];
  const name = [`tiling-${board.width}x${board.height}`];
  if (!covers(view, whole(board))) {
    title.push(`the part ${plotAt(view)}`);
    name.push(`part-${view.width}x${view.height}-at-${view.x}-${view.y}`);
  }
  if (block > 1) {
    title.push(`in blocks of ${figure(block)} squares a side`);
    name.push(`blocks-of-${block}`);
  }
  if (laid < tiles.length) {
    title.push(`step ${figure(laid)} of ${figure(tiles.length)}`);
    name.push(`step-${laid}-of-${tiles.length}`);
  }
  return { title: title.join(", "), name: name.join("-") };
}

/**
 * @param {(pen: Pen) => void} draw
 * @param {Rect} crop
 * @param {string} title
 */
function toSvg(draw, crop, title) {
  const pen = new SvgPen(title, crop);
  draw(pen);
  return pen.toBlob();
}

/**
 * @param {(pen: Pen) => void} draw
 * @param {Rect} crop
 */
function toPng(draw, crop) {
  const canvas = new OffscreenCanvas(Math.round(crop.width * devicePixelRatio), Math.round(crop.height * devicePixelRatio));
  const pen = canvas.getContext("2d");
  if (!pen) throw invalid("This browser cannot make a PNG. Save an SVG instead.");
  pen.translate(-Math.round(crop.x * devicePixelRatio), -Math.round(crop.y * devicePixelRatio));
  pen.scale(devicePixelRatio, devicePixelRatio);
  draw(pen);
  return canvas.convertToBlob();
}

/**
 * A pen that writes SVG, so that one piece of code draws both the screen and the file.
 * @implements {Pen}
 */
class SvgPen {
  fillStyle = "";
  strokeStyle = "";
  lineWidth = 1;
  #markup;
  /** The path that is being built, to be stroked. */
  #path = "";
  /** The rectangles filled since the color last changed. They become one element. */
  #filled = { color: "", path: "" };

  /**
   * @param {string} title It is not escaped, so it must hold no markup.
   * @param {Rect} crop The pixels that the picture shows.
   */
  constructor(title, { x, y, width, height }) {
    this.#markup = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="${x} ${y} ${width} ${height}">\n`;
    this.#markup += `<title>${title}</title>\n`;
  }

  /** @type {Pen["fillRect"]} */
  fillRect(x, y, width, height) {
    if (this.fillStyle !== this.#filled.color) this.#flush();
    this.#filled.color = this.fillStyle;
    this.#filled.path += rectPath(x, y, width, height);
  }

  beginPath() {
    this.#path = "";
  }

  /** @type {Pen["rect"]} */
  rect(x, y, width, height) {
    this.#path += rectPath(x, y, width, height);
  }

  /** @type {Pen["moveTo"]} */
  moveTo(x, y) {
    this.#path += `M${x} ${y}`;
  }

  /** @type {Pen["lineTo"]} */
  lineTo(x, y) {
    this.#path += `L${x} ${y}`;
  }

  /**
   * Draws only whole circles.
   * @type {Pen["arc"]}
   */
  arc(x, y, radius) {
    const half = `a${radius} ${radius} 0 1 0`;
    this.#path += `M${x - radius} ${y}${half} ${2 * radius} 0${half} ${-2 * radius} 0`;
  }

  stroke() {
    this.#flush();
    this.#add("path", { d: this.#path, fill: "none", stroke: this.strokeStyle, "stroke-width": this.lineWidth });
  }

  /** @type {Pen["drawImage"]} */
  drawImage(image, x, y, width, height) {
    const canvas = Object.assign(element("canvas"), { width: image.width, height: image.height });
    canvas.getContext("2d")?.drawImage(image, 0, 0);
    this.#flush();
    this.#add("image", { x, y, width, height, preserveAspectRatio: "none", href: canvas.toDataURL() });
  }

  toBlob() {
    this.#flush();
    return new Blob([this.#markup, "</svg>\n"], { type: "image/svg+xml" });
  }

  #flush() {
    const { color, path } = this.#filled;
    if (path) this.#add("path", { d: path, fill: color, "shape-rendering": "crispEdges" });
    this.#filled.path = "";
  }

  /**
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  #add(tag, attributes) {
    const spelt = Object.entries(attributes).map(([name, value]) => `${name}="${value}"`);
    this.#markup += `<${tag} ${spelt.join(" ")}/>\n`;
  }
}

/** @type {(x: number, y: number, width: number, height: number) => string} */
const rectPath = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
