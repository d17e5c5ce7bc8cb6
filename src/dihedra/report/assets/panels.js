
// Panels for a Viewer.

function rulerPanel() {
  const draw = (pen, view) => {
    const least = Math.max(1, (60 * view.count) / view.width), power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find((multiple) => multiple * power >= least) * power;
    block(pen, RULE, 0, 19, view.width, 1);
    for (let position = Math.ceil((view.first + 1) / step) * step; position <= view.first + view.count; position += step) {
      const x = view.x(position - 0.5), half = 3.5 * String(position).length;
      block(pen, QUIET, x, 15, 1, 5);
      label(pen, position, clamp(x, half, view.width - half), 7, "center");
    }
  };
  return { title: "Position", height: 20, draw };
}

function sequencePanel(sequence) {
  const draw = (pen, view) => {
    const each = view.width / view.count;
    if (each < 6) return label(pen, "zoom in to read it", 0, 7);
    const font = `${Math.min(13, each * 1.5)}px ui-monospace, monospace`;
    for (let i = view.first; i < view.first + view.count; i++) {
      label(pen, sequence[i], view.x(i + 0.5), 8, "center", INK, font);
    }
  };
  return { title: "Sequence", height: 14, draw };
}

function statesPanel(states, colours) {
  const heights = { H: 18, E: 11, C: 2 };
  const draw = (pen, view) => {
    for (let start = view.first, end = start; start < view.first + view.count; start = end) {
      while (states[end] === states[start]) end++;
      const state = states[start], height = heights[state];
      if (height) block(pen, colours[state], view.x(start), 13 - height / 2, view.x(end) - view.x(start), height);
    }
  };
  const margin = (pen) => {
    label(pen, "helix", -5, 7, "right", colours.H, "10px system-ui, sans-serif");
    label(pen, "strand", -5, 19, "right", "#1f86bd", "10px system-ui, sans-serif");
  };
  return { title: "Structure", height: 26, draw, margin };
}

function shadeRegions(pen, view, regions, colours, height) {
  for (const { kind, start, end } of regions) {
    const colour = colours[kind] + (kind === "user" ? "66" : "2e");
    block(pen, colour, view.x(start - 1), 0, Math.max(1, view.x(end) - view.x(start - 1)), height);
  }
}

function namesPanel(regions, colours) {
  const draw = (pen, view) => {
    shadeRegions(pen, view, regions, colours, 16);
    let free = 0;
    for (const { name, start, end } of [...regions].sort((a, b) => a.start - b.start)) {
      const left = Math.max(0, view.x(start - 1));
      if (left < free || view.x(end) <= 0) continue;
      label(pen, name, left + 2, 8, "left", INK);
      free = left + pen.measureText(name).width + 6;
    }
  };
  return { title: "Your regions", height: 16, draw };
}

function linePanel({ title, lines, low, high, threshold }, regions, colours) {
  const height = 54, y = (value) => (height * (high - value)) / (high - low);
  const draw = (pen, view) => {
    shadeRegions(pen, view, regions, colours, height);
    block(pen, RULE, 0, y(0), view.width, 1);
    block(pen, RULE, 0, 0, 1, height);
    for (let x = 0; threshold !== null && x < view.width; x += 8) block(pen, QUIET, x, y(threshold), 4, 0.7);
    const edges = view.groups();
    for (const { values, colour } of lines) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: 1.3, lineJoin: "round", lineCap: "round" });
      pen.beginPath();
      let joined = false;
      for (let group = 0; group + 1 < edges.length; group++) {
        const known = values.slice(edges[group], edges[group + 1]).filter((value) => value !== null);
        if (known.length) {
          const x = view.x((edges[group] + edges[group + 1]) / 2);
          const mean = y(known.reduce((sum, value) => sum + value) / known.length);
          if (!joined) pen.moveTo(x - 0.5, mean);
          pen.lineTo(x, mean);
        }
        joined = known.length > 0;
      }
      pen.stroke();
    }
  };
  const margin = (pen) => {
    label(pen, high, -5, 5, "right");
    label(pen, low, -5, height - 4, "right");
    lines.forEach((line, i) => {
      if (line.label.length === 1) label(pen, line.label, 16 * i - 110, height - 4, "left", line.colour, "bold 12px system-ui, sans-serif");
    });
  };
  return { title, height, draw, margin };
}

/** `grid` has `bins` values a residue, from `start` to 180 degrees. */
function heatPanel(title, { values, bins, start, first, last }, colourOf) {
  const height = 72;
  const draw = (pen, view) => {
    const edges = view.groups();
    paintCells(pen, edges.length - 1, bins, (group, row) => {
      const from = Math.max(edges[group], first), to = Math.min(edges[group + 1], last + 1);
      let sum = 0;
      for (let residue = from; residue < to; residue++) sum += values[(residue + 1) * bins - 1 - row];
      return colourOf(to > from ? sum / (to - from) : 0);
    }, 0, 0, view.width, height);
    pen.strokeStyle = RULE;
    pen.strokeRect(0.5, 0, view.width - 1, height);
  };
  const margin = (pen) => {
    [180, (180 + start) / 2, start].forEach((degrees, i) => label(pen, `${degrees}°`, -5, 5 + 31 * i, "right"));
  };
  return { title, height, draw, margin };
}

/** `ticks` pairs a place from 0 to 1 with its label. */
function scalePanel(title, scale, ticks) {
  const draw = (pen) => {
    paintCells(pen, 100, 1, (step) => scale(step / 99), 0, 0, 200, 8);
    pen.strokeStyle = RULE;
    pen.strokeRect(0.5, 0, 200, 8);
    for (const [place, text] of ticks) label(pen, text, 200 * place, 17, place ? "center" : "left");
  };
  return { title, height: 23, draw };
}
