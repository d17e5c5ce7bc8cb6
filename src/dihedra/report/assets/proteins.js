
const STATES = { H: "helix", E: "strand", C: "coil", "-": "unresolved" };

function summaryFields(fields) {
  const percent = (value) => `${fixed(100 * value, 0)}%`;
  const shows = { share: percent, mean: fixed, count: String };
  return [{ title: "Protein", text: true }, { title: "Length" }, ...fields.map(({ title, kind }) => ({ title, show: shows[kind] }))];
}

function proteinPanels({ sequence, columns, tracks, regions }, marginals, palette) {
  const scale = colourScale(palette.heat), shade = (probability) => Math.sqrt(probability / palette.heatTop);
  const own = regions.filter(({ kind }) => kind === "user");
  const ticks = [0, 0.05, palette.heatTop].map((probability) => [shade(probability), probability]);
  return [
    rulerPanel(),
    sequencePanel(sequence),
    own.length && namesPanel(own, palette.regions),
    columns.ss3 && statesPanel(columns.ss3, palette.states),
    ...tracks.map((track) => {
      for (const line of track.lines) line.values ??= columns[line.label];
      return linePanel(track, [...own, ...regions.filter(({ kind }) => kind === track.regions)], palette.regions);
    }),
    ...marginals.map(([name, grid]) => heatPanel(`${palette.symbols[name]}  ${name}`, grid, (p) => scale(shade(p)))),
    marginals.length && scalePanel("Probability in 5°", scale, ticks),
  ].filter(Boolean);
}

function describeResidue({ sequence, columns, regions }, residue, symbols) {
  const at = (name) => columns[name]?.[residue], pairs = [];
  const add = (name, title, text = fixed(at(name))) => name in columns && pairs.push([title, text]);
  const likelihood = at(`p_${STATES[at("ss3")]}`);
  add("number", "In the file", at("number") ? `${at("chain") ?? ""} ${at("number")}` : "–");
  add("ss3", "Structure", STATES[at("ss3")] + (likelihood === undefined ? "" : ` (${fixed(likelihood)})`));
  add("ss8", "DSSP state", at("ss8"));
  add("disorder", "Disorder");
  add("binding", "Binding");
  add("rsa", "Exposure");
  add("psee", "PSEE");
  for (const [name, symbol] of Object.entries(symbols)) {
    const confidence = at(`${name}_confidence`), odds = confidence ? ` (${fixed(100 * confidence, 0)}% within 20°)` : "";
    add(name, symbol, at(name) === null ? "–" : `${fixed(at(name), 0)}°${odds}`);
  }
  const within = regions.filter(({ start, end }) => start <= residue + 1 && residue < end);
  for (const { kind, name, start, end } of within) pairs.push(["Region", `${name || kind} ${start}–${end}`]);
  byId("residue").textContent = `${sequence[residue]}${residue + 1}`;
  byId("caution").hidden = !("phi" in columns && within.some(({ kind }) => kind === "disordered"));
  fillReadout(pairs);
}

function listRegions(regions, viewer) {
  const figures = ["Mean score", "Mean disorder", "SD", "Mean PSEE", "SD"].map((title) => ({ title, show: fixed }));
  const table = new Table(byId("regions"), {
    noun: "region",
    fields: [{ title: "Region", text: true }, { title: "Start" }, { title: "End" }, { title: "Length" }, ...figures],
    rows: regions.map((r) => [
      r.kind === "user" ? `${r.name} (yours)` : r.kind, r.start, r.end, r.end - r.start + 1,
      r.mean_score, r.mean_disorder, r.sd_disorder, r.mean_psee, r.sd_psee,
    ]),
    onChoose(index) {
      const { start, end } = regions[index];
      table.mark(index);
      viewer.frame(start - 11, end - start + 21);
      viewer.moveTo(start - 1);
      viewer.stage.scrollIntoView({ block: "nearest" });
    },
  });
  byId("regions").hidden = !regions.length;
}

function exportCommand(id) {
  const quoted = /^[\w.-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
  return `dihedra export results.parquet --id=${quoted} -o protein.html`;
}

whenLoaded(async ({ rows, fields, palette, steps, mostResidues }) => {
  const scale = colourScale(palette.heat), isAbsent = (index) => !byId(`protein${index}`);
  let protein, grids;
  const viewer = new Viewer((residue) => {
    describeResidue(protein, residue, palette.symbols);
    if (grids.components) drawRamachandran(byId("ramachandran"), grids.joint(residue), scale);
  });
  const table = new Table(byId("summary"), {
    noun: "protein", fields: summaryFields(fields), rows, isDim: isAbsent, onChoose: show,
  });

  async function show(index) {
    const [id] = rows[index], absent = isAbsent(index);
    table.mark(index);
    const [details, bytes] = absent ? [] : await Promise.all([unpack(`protein${index}`), unpack(`grids${index}`)]);
    if (table.chosen !== index) return;
    byId("name").textContent = id;
    document.title = `${id} – dihedra`;
    byId("command").textContent = exportCommand(id);
    byId("absent").hidden = !absent;
    byId("details").hidden = byId("controls").hidden = absent;
    if (absent) return;
    protein = JSON.parse(new TextDecoder().decode(details));
    grids = new Grids(bytes, protein.grids, protein.sequence.length, steps);
    const marginals = grids.marginals();
    byId("ramachandran").hidden = !grids.components;
    byId("lacking").hidden = marginals.length > 0 || "number" in protein.columns;
    viewer.show(protein.sequence.length, proteinPanels(protein, marginals, palette));
    listRegions(protein.regions, viewer);
  }

  const absent = rows.filter((_, index) => isAbsent(index)).length;
  byId("limit").hidden = !absent;
  byId("limit").textContent = `A report holds the tracks of up to ${counted(mostResidues, "residue")}. ` +
    `For ${counted(absent, "protein")}, in italics, it has only the summary: choose one to see how to export it.`;
  await show(0);
});
