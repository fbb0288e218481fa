// Shows a film from figures/film.py: three operators side by side, one layer at a time. It computes no convolution.

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function meaningOf({ codes, showsField }, code) {
  if (code > codes.input) return `${showsField ? "seen from" : "woken by"} layer ${code - codes.input}`;
  const names = { [codes.input]: showsField ? "the site" : "input", [codes.outOfReach]: "input out of reach" };
  return names[code] ?? (code === codes.activeNow ? "active in this layer" : "inactive");
}

class Player {
  columns = [];
  camera = new SharedCamera();
  pendingCells = new Map(); // drawn or rubbed out, but not yet in a film

  constructor(parent) {
    this.element = addElement(parent, "div", "sscn-player");
    this.queue = new DrawingQueue(this.element);
    const bar = addElement(this.element, "div", "sscn-bar");
    this.transport = new Transport(bar, () => this.redraw());
    this.drawButton = addButton(bar, "Draw", "Draw on the grid", () => this.setDrawing(!this.isDrawing));
    this.drawButton.hidden = true;
    addButton(bar, "Full screen", "Enter or leave full screen", () =>
      document.fullscreenElement ? document.exitFullscreen() : this.element.requestFullscreen(),
    );
    const guide = addElement(this.element, "div", "sscn-guide");
    this.legend = addElement(guide, "div", "sscn-key");
    this.hint = addElement(guide, "div", "sscn-hint");
    this.panes = addElement(this.element, "div", "sscn-columns");
    this.charts = addElement(this.element, "div", "sscn-columns sscn-charts");
    this.onKey = (event) => this.transport.press(event);
    document.addEventListener("keydown", this.onKey);
  }

  // Without this, as in an exported page, there is no engine to ask about another site or a drawing.
  allowEdits(send) {
    this.send = (edit) => send({ ...edit, layer: this.transport.layer });
  }

  show(film, getPlotly) {
    Object.assign(this, { film, getPlotly });
    this.transport.load(film.captions);
    this.drawButton.hidden = !this.send || film.dim !== 2;
    this.setDrawing(this.isDrawing && film.dim === 2);
    this.redraw();
  }

  redraw() {
    return this.queue.add(async () => {
      const { film } = this;
      const { layer } = this.transport;
      const shots = film.operators.map(({ shots }) => shots[layer]);
      await Promise.all(shots.map(async (shot) => (shot.codes ??= await unpacked(shot.picture))));
      if (film !== this.loaded) await this.load(film);
      this.showLegend(film, layer);
      showCharts(this.charts, film, layer);
      this.columns.forEach(({ counters, card }, index) => {
        showCounters(counters, shots[index], shots[0]);
        showSiteCard(card, film, film.operators[index], layer);
      });
      await Promise.all(this.columns.map(({ view }, index) => view.show(film, layer, shots[index])));
    });
  }

  async load(film) {
    this.inputs = await unpacked(film.inputs);
    for (const [cell, isOn] of this.pendingCells) if (Boolean(this.inputs[cell]) === isOn) this.pendingCells.delete(cell);
    if (film.dim !== this.loaded?.dim) {
      const plotly = film.dim === 3 && (await this.getPlotly());
      this.removeColumns();
      this.pendingCells.clear();
      this.camera.belongTo("dilation", "");
      this.columns = film.operators.map((operator) => this.addColumn(operator, plotly));
    }
    this.loaded = film;
  }

  addColumn({ name, role, color }, plotly) {
    const element = addElement(this.panes, "section");
    element.ariaLabel = name;
    const title = addElement(element, "div", "sscn-operator");
    title.style.setProperty("--sscn-color", color);
    addElement(title, "b", "", name);
    addElement(title, "span", "", role);
    const picture = addElement(element, "div", "sscn-picture");
    const view = plotly ? new VoxelView(picture, this, plotly) : new GridView(picture, this);
    return { view, counters: addElement(element, "div", "sscn-counters"), card: addElement(element, "div", "sscn-card") };
  }

  showLegend(film, layer) {
    const { codes, colors, showsField } = film;
    this.legend.replaceChildren();
    const add = (code, text) => addElement(this.legend, "span", "sscn-swatch", text).style.setProperty("--sscn-color", colors[code]);
    const others = showsField ? [codes.outOfReach, ...(film.dim === 2 ? [codes.activeNow] : [])] : [];
    for (const code of [...others, codes.input]) add(code, meaningOf(film, code));
    if (layer) addElement(this.legend, "span", "", `${showsField ? "seen from" : "woken by"} layer`);
    for (let number = 1; number <= layer; number++) add(codes.input + number, number);
  }

  setDrawing(isDrawing) {
    this.isDrawing = Boolean(isDrawing);
    this.drawButton.ariaPressed = this.isDrawing;
    this.element.classList.toggle("sscn-drawing", this.isDrawing);
    const { dim, isCutOpen } = this.film;
    const hints = [isCutOpen && "Cut open.", dim === 3 && "Drag to turn.", this.send && "Click a site to look into it."];
    this.hint.textContent = isDrawing ? "Drag to draw. Start on an input site to rub out." : hints.filter(Boolean).join(" ");
  }

  // A second click on the chosen site lets it go.
  chooseSite(site) {
    this.send?.({ site: String(site) === String(this.film.site) ? [] : site });
  }

  isInput(cell) {
    return this.pendingCells.get(cell) ?? Boolean(this.inputs[cell]);
  }

  setCells(cells, isOn) {
    for (const cell of cells) this.pendingCells.set(cell, isOn);
    for (const { view } of this.columns) view.paint();
  }

  sendDrawing() {
    this.send({ cells: [...this.inputs.keys()].filter((cell) => this.isInput(cell)) });
  }

  removeColumns() {
    for (const { view } of this.columns.splice(0)) view.remove();
    this.panes.replaceChildren();
  }

  remove() {
    this.transport.pause();
    document.removeEventListener("keydown", this.onKey);
    this.queue.add(() => this.removeColumns());
    this.element.remove();
  }
}
