
/**
 * Panels stacked along a sequence, with zoom, pan and a cursor. Residues count from 0 here.
 * A panel has a `title`, a `height`, `draw(pen, view)`, and may have `margin(pen)` and `point(y)`.
 */
class Viewer {
  static GAP = 7;
  static FEWEST = 12;
  static HELP = "Point at a residue, or use ← → (with Shift, ten at a time), Home and End. " +
    "Zoom with + and −, Ctrl and the wheel, or a double click. Drag to pan.";

  constructor(onCursor, gutter = 112) {
    Object.assign(this, { onCursor, gutter, panels: [] });
    this.canvas = element("canvas");
    this.marker = element("div", { className: "cursor" });
    const stage = { className: "stage", tabIndex: 0, role: "application", ariaLabel: `Tracks. ${Viewer.HELP}` };
    this.stage = element("div", stage, this.canvas, this.marker);
    byId("viewer").append(this.stage, element("p", { className: "quiet" }, Viewer.HELP));
    this.range = element("span", { className: "quiet", id: "range" });
    this.jump = element("input", { type: "number", min: 1, className: "position", placeholder: "Position", ariaLabel: "Go to position" });
    this.jump.onchange = () => this.jump.value && this.moveTo(Math.round(this.jump.value) - 1);
    const button = (text, ariaLabel, onclick) => element("button", { ariaLabel, onclick }, text);
    byId("controls").append(
      this.range, this.jump,
      button("+", "Zoom in", () => this.zoom(0.5)),
      button("−", "Zoom out", () => this.zoom(2)),
      button("All", "Show all", () => this.frame(0, this.length)),
    );
    this.listen();
    new ResizeObserver(() => this.stage.clientWidth !== this.width + gutter && this.draw()).observe(this.stage);
  }

  show(length, panels) {
    Object.assign(this, { length, panels, cursor: 0 });
    this.jump.value = "";
    this.frame(0, length);
    this.moveTo(0);
  }

  /** Show `count` residues from `first`, as nearly as the sequence allows. */
  frame(first, count) {
    this.count = Math.min(Math.max(Math.round(count), Viewer.FEWEST), this.length);
    this.first = clamp(Math.round(first), 0, this.length - this.count);
    this.range.textContent = `${this.first + 1}–${this.first + this.count} of ${this.length}`;
    this.draw();
  }

  zoom(factor) {
    const centre = clamp(this.cursor + 0.5, this.first, this.first + this.count);
    const stepped = factor > 1 ? Math.ceil(this.count * factor) : Math.floor(this.count * factor);
    const count = Math.max(stepped, Viewer.FEWEST);
    this.frame(centre - ((centre - this.first) * count) / this.count, count);
  }

  moveTo(residue) {
    this.cursor = clamp(residue, 0, this.length - 1);
    if (this.cursor < this.first || this.cursor >= this.first + this.count) {
      this.frame(this.cursor - this.count / 2, this.count);
    }
    this.placeMarker();
    this.onCursor(this.cursor);
  }

  x(residue) {
    return ((residue - this.first) * this.width) / this.count;
  }

  /** Edges that group the residues in view, so that no group is narrower than a pixel. */
  groups() {
    const count = Math.min(this.count, Math.floor(this.width * devicePixelRatio));
    return Array.from({ length: count + 1 }, (_, i) => this.first + Math.floor((i * this.count) / count));
  }

  placeMarker() {
    const left = this.x(this.cursor);
    this.marker.hidden = left < 0 || left >= this.width;
    Object.assign(this.marker.style, { left: `${this.gutter + left}px`, width: `${Math.max(1, this.width / this.count)}px` });
  }

  draw() {
    this.width = this.stage.clientWidth - this.gutter;
    if (this.width < 1 || !this.panels.length) return;
    const height = this.panels.reduce((sum, panel) => sum + panel.height + Viewer.GAP, 0);
    const pen = surface(this.canvas, this.width + this.gutter, height);
    pen.translate(this.gutter, 0);
    for (const panel of this.panels) {
      const lines = panel.title.split("\n");
      lines.forEach((line, i) => {
        const y = panel.height / 2 + 14 * (i - (lines.length - 1) / 2);
        label(pen, line, 2 - this.gutter, y, "left", i ? QUIET : INK, `${i ? 10 : 12}px system-ui, sans-serif`);
      });
      panel.margin?.(pen);
      pen.save();
      pen.beginPath();
      pen.rect(0, -1, this.width, panel.height + 2);
      pen.clip();
      panel.draw(pen, this);
      pen.restore();
      pen.translate(0, panel.height + Viewer.GAP);
    }
    this.placeMarker();
  }

  point(event) {
    const box = this.stage.getBoundingClientRect();
    let y = event.clientY - box.top;
    for (const panel of this.panels) {
      if (y >= 0 && y < panel.height) panel.point?.(y);
      y -= panel.height + Viewer.GAP;
    }
    const share = (event.clientX - box.left - this.gutter) / this.width;
    this.moveTo(this.first + clamp(Math.floor(share * this.count), 0, this.count - 1));
  }

  listen() {
    let drag = null;
    this.stage.onpointerdown = (event) => {
      this.point(event);
      drag = { x: event.clientX, first: this.first };
      this.stage.setPointerCapture(event.pointerId);
    };
    this.stage.onlostpointercapture = () => (drag = null);
    this.stage.onpointermove = (event) => {
      if (drag) this.frame(drag.first - ((event.clientX - drag.x) * this.count) / this.width, this.count);
      else this.point(event);
    };
    this.stage.ondblclick = () => this.zoom(0.4);
    // A plain wheel still scrolls the page. A pinch arrives as Ctrl and the wheel.
    this.stage.addEventListener("wheel", (event) => {
      if (!(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100));
    }, { passive: false });
    document.addEventListener("keydown", (event) => {
      const typing = event.target.matches("input, select"), step = event.shiftKey ? 10 : 1;
      if (typing || event.ctrlKey || event.metaKey || event.altKey || !this.stage.clientWidth) return;
      const action = {
        ArrowLeft: () => this.moveTo(this.cursor - step),
        ArrowRight: () => this.moveTo(this.cursor + step),
        Home: () => this.moveTo(0),
        End: () => this.moveTo(this.length - 1),
        "+": () => this.zoom(0.5),
        "=": () => this.zoom(0.5),
        "-": () => this.zoom(2),
      }[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    });
  }
}
