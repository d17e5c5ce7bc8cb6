
// A protein's angle grids, as report/proteins.py packs them.

const BINS = 72;
// Each angle's lowest value, and the neighbours that it needs before and after its residue.
const ANGLES = { phi: [-180, 1, 0], psi: [-180, 0, 1], theta: [0, 1, 1], tau: [-180, 2, 1] };

class Grids {
  /** `widths` gives each stored array's values a residue, in the order stored. */
  constructor(bytes, widths, length, steps) {
    Object.assign(this, { length, stored: {} });
    this.probability = Float32Array.from({ length: 256 }, (_, code) => (code / steps) ** 2);
    let offset = 0;
    for (const [name, width] of Object.entries(widths)) {
      const codes = bytes.subarray(offset, (offset += width * length));
      for (let i = 1; i < codes.length; i++) codes[i] += codes[i - 1];
      this.stored[name] = codes;
    }
    this.components = (widths.joint ?? 0) / (2 * BINS);
  }

  /** The grids that there are, by angle. Each is defined from residue `first` to `last`. */
  marginals() {
    return Object.entries(ANGLES).flatMap(([name, [start, before, after]], side) => {
      const mixed = this.components && side < 2, codes = mixed ? this.stored.joint : this.stored[name];
      if (!codes) return [];
      const bins = (180 - start) / 5, values = new Float32Array(this.length * bins);
      const parts = mixed ? this.components : 1, { probability } = this;
      for (let residue = 0; residue < this.length; residue++) {
        let from = (mixed ? 2 * residue + side : residue) * parts * bins;
        for (let part = 0; part < parts; part++) {
          for (let to = residue * bins, end = to + bins; to < end; to++) values[to] += probability[codes[from++]];
        }
      }
      return [[name, { values, bins, start, first: before, last: this.length - 1 - after }]];
    });
  }

  /** Probabilities at one residue, phi by psi. */
  joint(residue) {
    const joint = new Float32Array(BINS * BINS);
    const factor = (side, component) => {
      const from = ((2 * residue + side) * this.components + component) * BINS;
      return Array.from(this.stored.joint.subarray(from, from + BINS), (code) => this.probability[code]);
    };
    for (let component = 0; component < this.components; component++) {
      const phi = factor(0, component), psi = factor(1, component);
      const weight = psi.reduce((sum, value) => sum + value);
      if (weight) phi.forEach((p, i) => psi.forEach((q, j) => (joint[i * BINS + j] += (p * q) / weight)));
    }
    return joint;
  }
}

/** Shaded on a square-root scale up to the residue's own peak. */
function drawRamachandran(canvas, joint, scale) {
  const side = 232, peak = Math.max(...joint), pen = surface(canvas, 280, side + 56);
  pen.translate(42, 6);
  const colourAt = (phi, row) => scale(Math.sqrt(joint[phi * BINS + BINS - 1 - row] / (peak || 1)));
  paintCells(pen, BINS, BINS, colourAt, 0, 0, side, side);
  block(pen, RULE, side / 2, 0, 0.6, side);
  block(pen, RULE, 0, side / 2, side, 0.6);
  pen.strokeStyle = QUIET;
  pen.strokeRect(0, 0, side, side);
  for (let degrees = -180; degrees <= 180; degrees += 90) {
    const place = (side * (degrees + 180)) / 360;
    label(pen, degrees, Math.min(place, side - 6), side + 10, "center");
    label(pen, degrees, -4, Math.min(side - place, side - 4), "right");
  }
  label(pen, "φ", side / 2, side + 23, "center", INK, "13px system-ui, sans-serif");
  label(pen, "ψ", -34, side / 2, "center", INK, "13px system-ui, sans-serif");
  label(pen, `Darkest 5° square: ${fixed(100 * peak, 1)}%`, side / 2, side + 42, "center");
}
