// The browser's half of viewer.py. It follows dom.js and linked_plots.js.

const viewers = new WeakMap();

class Pane {
  constructor(viewer, plotly) {
    this.element = addElement(viewer.element, "div", "sscn-pane");
    this.title = addElement(this.element, "div", "sscn-title");
    this.plot = new LinkedPlot(addElement(this.element, "div", "sscn-plot"), plotly, viewer.camera);
    this.legend = addElement(this.element, "div", "sscn-legend");
    this.note = addElement(this.element, "div", "sscn-note");
  }

  async show({ title, figure }) {
    this.title.textContent = this.title.title = title;
    if (figure === this.figure) return;
    this.figure = figure;
    const { data, layout } = JSON.parse(figure);
    const { shown, total, scale } = layout.meta;
    this.showLegend(data);
    if (scale) this.showScale(scale);
    this.note.textContent = shown < total ? `${withCommas(shown)} of ${withCommas(total)} points shown` : "";
    await this.plot.show(data, layout);
  }

  // Plotly's legend would take room from the scene, and so give panes different scales.
  showLegend(traces) {
    this.legend.replaceChildren();
    traces.forEach((trace, index) => {
      if (!trace.showlegend) return;
      const entry = addElement(this.legend, "button", "", trace.meta);
      entry.style.setProperty("--sscn-color", trace.marker.color);
      entry.setAttribute("aria-pressed", true);
      entry.onclick = () => {
        const visible = entry.getAttribute("aria-pressed") === "false";
        entry.setAttribute("aria-pressed", visible);
        this.plot.setVisible(index, visible);
      };
    });
  }

  showScale({ name, low, high, colors }) {
    const row = addElement(this.legend, "div", "sscn-scale");
    addElement(row, "span", "", `${name}: ${low}`);
    addElement(row, "i").style.background = `linear-gradient(to right, ${colors})`;
    addElement(row, "span", "", high);
  }

  remove() {
    this.plot.remove();
    this.element.remove();
  }
}

class Viewer {
  panes = [];
  camera = new SharedCamera();

  constructor(parent) {
    this.element = addElement(parent, "div", "sscn-viewer");
    this.queue = new DrawingQueue(this.element);
  }

  update(data) {
    this.element.style.setProperty("--sscn-height", `${data.height}px`);
    this.queue.add(async () => {
      const plotly = await loadPlotly(data.plotlyPath);
      this.camera.belongTo(data.key, data.cameraKey);
      while (this.panes.length > data.panes.length) this.panes.pop().remove();
      while (this.panes.length < data.panes.length) this.panes.push(new Pane(this, plotly));
      await Promise.all(this.panes.map((pane, index) => pane.show(data.panes[index])));
      await this.camera.share();
    });
  }

  remove() {
    this.queue.add(() => this.panes.splice(0).forEach((pane) => pane.remove()));
    this.element.remove();
  }
}

// Streamlit calls this again whenever the data or the theme changes.
export default function ({ data, parentElement }) {
  if (!viewers.has(parentElement)) viewers.set(parentElement, new Viewer(parentElement));
  const viewer = viewers.get(parentElement);
  viewer.update(data);
  return () => {
    viewers.delete(parentElement);
    viewer.remove();
  };
}
