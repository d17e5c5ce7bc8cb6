
const ABSENT = [240, 228, 66];
const TALLEST_MAP = 640, TALLEST_ROW = 18;

function sharedFolder(paths) {
  const parent = (path) => path.replace(/[^/\\]*$/, "");
  return paths.reduce((folder, path) => {
    while (!path.startsWith(folder)) folder = parent(folder.slice(0, -1));
    return folder;
  }, parent(paths[0]));
}

/** A row a model. Where models outnumber pixels, or residues do, a cell is their mean. */
function mapPanel(state, scale) {
  const { rows, order, scoreAt } = state;
  const folder = sharedFolder(rows.map(([name]) => name));
  const count = Math.min(order.length, TALLEST_MAP);
  const each = Math.min(TALLEST_ROW, Math.floor(TALLEST_MAP / count)), height = count * each;
  const firstOf = (row) => Math.floor((row * order.length) / count);
  const draw = (pen, view) => {
    const edges = view.groups();
    paintCells(pen, edges.length - 1, count, (group, row) => {
      let sum = 0, known = 0;
      for (let place = firstOf(row); place < firstOf(row + 1); place++) {
        for (let residue = edges[group]; residue < edges[group + 1]; residue++) {
          const score = scoreAt(order[place], residue);
          if (score !== null) {
            sum += score;
            known++;
          }
        }
      }
      return known ? scale(1 - sum / known) : ABSENT;
    }, 0, 0, view.width, height);
  };
  const margin = (pen) => {
    const step = Math.ceil(12 / each);
    for (let row = 0; row < count; row += step) {
      const name = rows[order[firstOf(row)]][0].slice(folder.length);
      label(pen, name.length > 22 ? `…${name.slice(-21)}` : name, -9, Math.max(5, (row + 0.5) * each), "right");
    }
    const place = order.indexOf(state.model);
    if (place >= 0) block(pen, INK, -6, (place * height) / order.length, 4, Math.max(each, 3));
  };
  const point = (y) => (state.model = order[firstOf(Math.floor(y / each))]);
  return { title: "", height, draw, margin, point };
}

/** The scores of whichever model is chosen when it is drawn. */
function chosenPanel(state, palette) {
  const track = { title: "Chosen model", low: 0, high: 1, threshold: null };
  const panel = () => {
    const values = Array.from(state.sequence, (_, residue) => state.scoreAt(state.model, residue));
    return linePanel({ ...track, lines: [{ label: "", colour: palette.heat[3], values }] }, [], {});
  };
  return { ...panel(), draw: (pen, view) => panel().draw(pen, view) };
}

whenLoaded(async ({ targets, fields, skipped, palette, steps }) => {
  const scale = colourScale(palette.heat);
  let state, table;
  const viewer = new Viewer((residue) => {
    const [name, rank, score] = state.rows[state.model], own = state.scoreAt(state.model, residue);
    byId("residue").textContent = `${state.sequence[residue]}${residue + 1}`;
    fillReadout([["Model", name], ["Rank", rank], ["Score", fixed(score, 3)], ["This residue", own === null ? "absent" : fixed(own)]]);
    if (table.chosen !== state.model) {
      table.mark(state.model);
      viewer.draw();
    }
  }, 170);

  const panels = () => [
    rulerPanel(),
    sequencePanel(state.sequence),
    state.ss3 && { ...statesPanel(state.ss3, palette.states), title: "Predicted structure" },
    chosenPanel(state, palette),
    state.order.length && mapPanel(state, scale),
    scalePanel("Residue's score", scale, [[0, "1"], [0.5, "0.5"], [1, "0"]]),
  ].filter(Boolean);

  function choose(model) {
    state.model = model ?? state.model;
    viewer.moveTo(viewer.cursor);
  }

  async function show(index) {
    const target = targets[index], { length } = target.sequence, codes = await unpack(`map${index}`);
    const scoreAt = (model, residue) => {
      const code = codes[model * length + residue];
      return code ? (code - 1) / steps : null;
    };
    state = { ...target, scoreAt, model: 0, order: target.rows.map((_, model) => model) };
    byId("name").textContent = target.name;
    document.title = `${target.name} – dihedra`;
    table = new Table(byId("summary"), {
      noun: "model",
      fields: [{ title: "model", text: true }, { title: "rank" }, ...fields.map((field) => ({ ...field, show: (value) => fixed(value, 3) }))],
      rows: target.rows,
      onChoose: choose,
      onOrder(order) {
        state.order = order;
        viewer.panels = panels();
        viewer.draw();
      },
    });
    viewer.show(length, panels());
  }

  viewer.stage.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(state.order[state.order.indexOf(state.model) + step]);
  });
  const reasons = Object.entries(skipped);
  byId("skipped").hidden = !reasons.length;
  byId("skipped").querySelector("summary").textContent = `${counted(reasons.length, "model")} skipped`;
  for (const [name, why] of reasons) byId("skipped").lastChild.append(element("li", {}, `${name}: ${why}`));
  byId("choice").hidden = targets.length < 2;
  targets.forEach(({ name }) => byId("target").append(element("option", {}, name)));
  byId("target").onchange = () => show(byId("target").selectedIndex);
  await show(0);
});
