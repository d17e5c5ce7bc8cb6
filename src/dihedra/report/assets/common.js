"use strict";
// Users' text reaches the page only as text nodes, or painted on a canvas.

const INK = "#1c2530", QUIET = "#5b6673", RULE = "#c5ccd4";

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const fixed = (value, digits = 2) => value?.toFixed(digits).replace(/^-(?=[0.]+$)/, "") ?? "–";
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function whenLoaded(start) {
  document.addEventListener("DOMContentLoaded", async () => {
    const contents = JSON.parse(byId("contents").textContent);
    byId("origin").textContent = contents.origin;
    await start(contents);
    document.body.dataset.ready = performance.now().toFixed(0);
  });
}

async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Size a canvas in CSS pixels, sharp on any screen, and return its cleared context. */
function surface(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  return pen;
}

function label(pen, text, x, y, align = "left", colour = QUIET, font = "11px system-ui, sans-serif") {
  Object.assign(pen, { textAlign: align, fillStyle: colour, font });
  pen.fillText(text, x, y);
}

function block(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

/** A function from a shade between 0 and 1 to red, green and blue. */
function colourScale(stops) {
  const channels = stops.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  const table = Array.from({ length: 256 }, (_, step) => {
    const place = (step / 255) * (stops.length - 1), low = Math.min(Math.floor(place), stops.length - 2);
    return channels[low].map((value, c) => value + (channels[low + 1][c] - value) * (place - low));
  });
  return (shade) => table[Math.round(clamp(shade, 0, 1) * 255)];
}

/** Stretch a grid of colours, whose row 0 is at the top, over a rectangle. */
function paintCells(pen, columns, rows, colourAt, x, y, width, height) {
  const image = new ImageData(columns, rows);
  image.data.fill(255);
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      const [red, green, blue] = colourAt(column, row), at = 4 * (row * columns + column);
      image.data[at] = red;
      image.data[at + 1] = green;
      image.data[at + 2] = blue;
    }
  }
  const cells = element("canvas", { width: columns, height: rows });
  cells.getContext("2d").putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(cells, x, y, width, height);
}

function fillReadout(pairs) {
  const items = pairs.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  byId("readout").replaceChildren(...items);
}
