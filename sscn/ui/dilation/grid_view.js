// A 2D picture on a canvas, with the chosen site and its window. It reports clicks and strokes.

const GRID_LINE = "#8c96a340";

// The window's lowest corner and its edge, in input sites.
function windowBox(film, layer, { corner, size }) {
  const scale = film.scales[layer - 1];
  return { low: corner.map((position) => position * scale), edge: size * scale };
}

function siteBox(film, layer) {
  const scale = film.scales[layer];
  return { low: film.site.map((position) => position - (position % scale)), edge: scale };
}

class GridView {
  constructor(element, player) {
    this.player = player;
    this.canvas = addElement(element, "canvas");
    this.resizing = new ResizeObserver(() => this.paint());
    this.resizing.observe(element);
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.move(event);
    this.canvas.onpointerup = this.canvas.onpointercancel = () => this.release();
  }

  show(film, layer, shot) {
    Object.assign(this, { film, layer, shot });
    this.paint();
  }

  paint() {
    const { canvas, film, layer, shot } = this;
    if (!shot) return;
    canvas.width = canvas.height = Math.round(canvas.clientWidth * devicePixelRatio);
    const context = canvas.getContext("2d");
    const at = (position) => Math.round((position * canvas.width) / film.size);
    const square = ({ low: [row, column], edge }) => [at(column), at(row), at(column + edge) - at(column), at(row + edge) - at(row)];
    const cellBox = (cell, size) => ({ low: [Math.floor(cell / size), cell % size].map((p) => (p * film.size) / size), edge: film.size / size });

    shot.codes.forEach((code, cell) => {
      context.fillStyle = film.colors[code];
      context.fillRect(...square(cellBox(cell, shot.size)));
    });
    context.fillStyle = film.colors[film.codes.input];
    for (const [cell, isOn] of this.player.pendingCells) context[isOn ? "fillRect" : "clearRect"](...square(cellBox(cell, film.size)));

    context.fillStyle = GRID_LINE;
    for (let line = film.scales[layer]; line < film.size; line += film.scales[layer]) {
      context.fillRect(at(line), 0, 1, canvas.height);
      context.fillRect(0, at(line), canvas.width, 1);
    }

    const outline = (box, width) => {
      // Light under dark shows on every colour, in both themes.
      for (const [color, extra] of [["#fff", 2], ["#11151b", 0]]) {
        Object.assign(context, { strokeStyle: color, lineWidth: (width + extra) * devicePixelRatio });
        context.strokeRect(...square(box));
      }
    };
    if (shot.window && !film.showsField) outline(windowBox(film, layer, shot.window), 1);
    if (film.site) outline(siteBox(film, layer), 2);
  }

  siteAt({ clientX, clientY }) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const { size } = this.film;
    return [clientY - top, clientX - left].map((pixels) => Math.min(Math.max(Math.floor((pixels / width) * size), 0), size - 1));
  }

  press(event) {
    if (event.button) return;
    const site = this.siteAt(event);
    if (!this.player.isDrawing) return this.player.chooseSite(site);
    this.canvas.setPointerCapture(event.pointerId);
    // A stroke that starts on an active site rubs out.
    this.stroke = { last: site, isOn: !this.player.isInput(site[0] * this.film.size + site[1]) };
    this.move(event);
  }

  move(event) {
    if (!this.shot) return;
    const site = this.siteAt(event);
    const [row, column] = site.map((position) => Math.floor((position * this.shot.size) / this.film.size));
    const meaning = meaningOf(this.film, this.shot.codes[row * this.shot.size + column]);
    this.canvas.title = `site ${site.join(", ")}: ${meaning}`;
    if (!this.stroke) return;
    // The pointer may have skipped some sites since its last report.
    const { last, isOn } = this.stroke;
    const steps = Math.max(...site.map((position, axis) => Math.abs(position - last[axis])), 1);
    const cells = Array.from({ length: steps + 1 }, (_, step) =>
      site.reduce((cell, position, axis) => cell * this.film.size + Math.round(last[axis] + ((position - last[axis]) * step) / steps), 0),
    );
    this.stroke.last = site;
    this.player.setCells(cells, isOn);
  }

  release() {
    if (this.stroke) this.player.sendDrawing();
    this.stroke = undefined;
  }

  remove() {
    this.resizing.disconnect();
    this.canvas.remove();
  }
}
