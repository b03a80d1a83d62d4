// The colors and strokes that the three canvases share.

/** Okabe and Ito's palette for color-blind readers, in the order of the server's pictures. */
export const PALETTE = ["#56b4e9", "#f0e442", "#d55e00", "#009e73", "#e8e8e8", "#0072b2", "#e69f00", "#cc79a7"];

/** The style sheet's colors, in light or in dark. */
export function theme() {
  const style = getComputedStyle(document.documentElement);
  const names = ["paper", "land", "line", "ink", "quiet", "accent", "bad", "last", "longest"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
}

/**
 * Frames a box of pixels so that it shows on any color, and however small it is.
 * @param {Pen} pen
 * @param {[number, number, number, number]} box
 * @param {string} color
 */
export function outline(pen, [x, y, width, height], color) {
  const [dx, dy] = [Math.max(0, 8 - width), Math.max(0, 8 - height)];
  pen.beginPath();
  pen.rect(x - dx / 2, y - dy / 2, width + dx, height + dy);
  stroke(pen, theme().paper, 5);
  stroke(pen, color, 2.5);
}

/**
 * @param {Pen} pen
 * @param {string} color
 * @param {number} width
 */
export function stroke(pen, color, width) {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * Starts a path that is an X.
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} reach
 */
export function cross(pen, x, y, reach) {
  pen.beginPath();
  for (const lean of [reach, -reach]) {
    pen.moveTo(x - lean, y - reach);
    pen.lineTo(x + lean, y + reach);
  }
}

/**
 * Starts a path that is a circle.
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Draws grid lines over an area, a spacing of squares apart.
 * @param {Pen} pen
 * @param {import("./camera.js").Camera} camera
 * @param {Rect} area
 * @param {number} spacing
 */
export function grid(pen, camera, area, spacing) {
  const [left, top, width, height] = camera.project(area);
  pen.fillStyle = theme().line;
  for (let x = Math.ceil(area.x / spacing) * spacing; x <= area.x + area.width; x += spacing) {
    pen.fillRect(Math.round(camera.left(x)), top, 1, height);
  }
  for (let y = Math.ceil(area.y / spacing) * spacing; y <= area.y + area.height; y += spacing) {
    pen.fillRect(left, Math.round(camera.top(y)), width, 1);
  }
}
