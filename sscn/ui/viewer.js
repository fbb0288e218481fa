// The browser's half of viewer.py. Streamlit calls the default export again whenever the data or the theme changes.

const PLOT_CONFIG = { displayModeBar: false, scrollZoom: true, plotGlPixelRatio: window.devicePixelRatio };
const CLICK_SLACK_PIXELS = 4;
const COASTING_FRAMES = 6;

const viewers = new WeakMap();
// Kept apart from the viewers, which Streamlit remounts when something appears above them or the page changes.
const movedCameras = new Map();
let plotlyLoaded;

// Streamlit's own copy of plotly also claims window.Plotly, so take ours as soon as it has run.
function loadPlotly(path) {
  plotlyLoaded ??= import(new URL(path, document.baseURI).href).then(() => window.Plotly);
  return plotlyLoaded;
}

function addElement(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

class Pane {
  constructor(viewer, plotly) {
    this.viewer = viewer;
    this.plotly = plotly;
    this.element = addElement(viewer.element, "div", "sscn-pane");
    this.title = addElement(this.element, "div", "sscn-title");
    this.plot = addElement(this.element, "div", "sscn-plot");
    this.legend = addElement(this.element, "div", "sscn-legend");
    this.note = addElement(this.element, "div", "sscn-note");
    this.resizing = new ResizeObserver(() => this.fit());
  }

  async show({ title, figure }) {
    this.title.textContent = this.title.title = title;
    if (figure === this.figure) return;
    const isNew = this.figure === undefined;
    this.figure = figure;
    const { data, layout } = JSON.parse(figure);
    this.homeCamera = layout.scene.camera;
    this.hoveredRow = undefined;
    this.showLegend(data);
    const { shown, total, scale } = layout.meta;
    if (scale) this.showScale(scale);
    this.note.textContent = shown < total ? `${shown.toLocaleString("en")} of ${total.toLocaleString("en")} points shown` : "";

    layout.scene.camera = this.camera = this.viewer.camera();
    // Without a 3D trace plotly would drop the scene and draw 2D axes.
    if (!data.length) data.push({ type: "scatter3d", x: [], y: [], z: [] });
    await this.plotly.react(this.plot, data, structuredClone({ ...layout, ...this.size(), showlegend: false }), PLOT_CONFIG);
    if (isNew) this.listen();
  }

  // Plotly's legend would take room from the scene, and so give panes different scales.
  showLegend(traces) {
    this.legend.replaceChildren();
    traces.forEach((trace, index) => {
      if (!trace.showlegend) return;
      const entry = addElement(this.legend, "button");
      entry.textContent = trace.meta;
      entry.style.setProperty("--sscn-color", trace.marker.color);
      entry.setAttribute("aria-pressed", true);
      entry.onclick = () => {
        const visible = entry.getAttribute("aria-pressed") === "false";
        entry.setAttribute("aria-pressed", visible);
        this.plotly.update(this.plot, { visible }, { "scene.camera": structuredClone(this.camera) }, [index]);
      };
    });
  }

  showScale({ name, low, high, colors }) {
    const row = addElement(this.legend, "div", "sscn-scale");
    addElement(row, "span").textContent = `${name}: ${low}`;
    addElement(row, "i").style.background = `linear-gradient(to right, ${colors})`;
    addElement(row, "span").textContent = high;
  }

  listen() {
    const { plot, viewer } = this;
    const report = ({ "scene.camera": camera }) => {
      // Following another pane is reported too, and may be out of date by now.
      if (!camera || this.following || JSON.stringify(camera) === JSON.stringify(this.camera)) return;
      this.camera = camera;
      viewer.moveCamera(camera);
    };
    plot.on("plotly_relayouting", report);
    plot.on("plotly_relayout", report);
    // Plotly reports no touch, and reports the wheel one notch late. A mouseup makes it report the camera as it is.
    const askForReport = ({ target }) => target.dispatchEvent(new MouseEvent("mouseup"));
    for (const type of ["touchmove", "wheel"]) plot.addEventListener(type, askForReport, { passive: true });
    // On a busy machine the camera coasts for a frame or two after the last report.
    const reportOnceStill = async (event) => {
      const turn = (this.settling = Symbol());
      for (let frame = 0; frame < COASTING_FRAMES; frame++) {
        await new Promise(requestAnimationFrame);
        if (turn !== this.settling || !event.target.isConnected) return;
        askForReport(event);
      }
    };
    for (const type of ["pointerup", "wheel"]) plot.addEventListener(type, reportOnceStill, { passive: true });
    plot.ondblclick = () => viewer.resetCamera();

    // plotly_click would also fire at the start of every drag.
    let pressed;
    plot.on("plotly_hover", ({ points }) => (this.hoveredRow = points[0].customdata));
    plot.on("plotly_unhover", () => (this.hoveredRow = undefined));
    plot.onpointerdown = (event) => (pressed = event);
    plot.onclick = (event) => {
      const isDrag = Math.hypot(event.x - pressed.x, event.y - pressed.y) > CLICK_SLACK_PIXELS;
      if (!isDrag && this.hoveredRow !== undefined) viewer.pick(this.title.textContent, this.hoveredRow);
    };
    this.resizing.observe(plot);
  }

  async follow(camera) {
    if (camera === this.camera || !this.plot.layout) return;
    this.settling = undefined;
    this.camera = camera;
    this.following = (this.following ?? 0) + 1;
    await this.plotly.relayout(this.plot, { "scene.camera": structuredClone(camera) });
    this.following -= 1;
  }

  size() {
    return { width: Math.max(this.plot.clientWidth, 10), height: Math.max(this.plot.clientHeight, 10) };
  }

  fit() {
    const { width, height } = this.size();
    if (width === this.plot.layout.width && height === this.plot.layout.height) return;
    this.plotly.update(this.plot, {}, { width, height, "scene.camera": structuredClone(this.camera) });
  }

  remove() {
    this.resizing.disconnect();
    const context = this.plot.querySelector("canvas")?.getContext("webgl");
    this.plotly.purge(this.plot);
    // A browser allows about 16 contexts, and purging leaves this one to the garbage collector.
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    this.element.remove();
  }
}

class Viewer {
  panes = [];
  work = Promise.resolve();

  constructor(parent) {
    this.element = addElement(parent, "div", "sscn-viewer");
  }

  // Drawing is asynchronous: steps run in order, and an update that is already superseded is dropped.
  enqueue(step) {
    this.work = this.work.then(step).catch(reportError);
  }

  update(data, send) {
    this.data = data;
    this.send = send;
    this.element.ariaBusy = "true";
    this.element.style.setProperty("--sscn-height", `${data.height}px`);
    this.enqueue(async () => {
      const plotly = await loadPlotly(data.plotlyPath);
      if (data !== this.data) return;
      if (movedCameras.get(data.key)?.cameraKey !== data.cameraKey) movedCameras.delete(data.key);
      while (this.panes.length > data.panes.length) this.panes.pop().remove();
      while (this.panes.length < data.panes.length) this.panes.push(new Pane(this, plotly));
      await Promise.all(this.panes.map((pane, index) => pane.show(data.panes[index])));
      await this.shareCamera();
      if (data === this.data) this.element.ariaBusy = "false";
    });
  }

  camera() {
    return movedCameras.get(this.data.key)?.camera ?? this.panes[0].homeCamera;
  }

  moveCamera(camera) {
    movedCameras.set(this.data.key, { camera, cameraKey: this.data.cameraKey });
    this.shareCamera();
  }

  resetCamera() {
    this.panes.forEach((pane) => (pane.settling = undefined));
    movedCameras.delete(this.data.key);
    this.shareCamera();
  }

  shareCamera() {
    return Promise.all(this.panes.map((pane) => pane.follow(this.camera())));
  }

  pick(title, row) {
    if (this.data.pickable) this.send("picked", [title, row]);
  }

  remove() {
    this.data = { ...this.data, panes: [] }; // supersedes any update that is waiting
    this.enqueue(() => this.panes.splice(0).forEach((pane) => pane.remove()));
    this.element.remove();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!viewers.has(parentElement)) viewers.set(parentElement, new Viewer(parentElement));
  const viewer = viewers.get(parentElement);
  viewer.update(data, setTriggerValue);
  return () => {
    viewers.delete(parentElement);
    viewer.remove();
  };
}
