// Plotly 3D plots that share one lasting camera.

const PLOT_CONFIG = { displayModeBar: false, scrollZoom: true, plotGlPixelRatio: window.devicePixelRatio };
const CLICK_SLACK_PIXELS = 4;
const COASTING_FRAMES = 6;

// Kept apart from the plots, which Streamlit remounts when something appears above them or the page changes.
const movedCameras = new Map();
let antialias;

// Streamlit's own copy of plotly also claims window.Plotly, so take ours as soon as it has run.
function loadPlotly(path) {
  return (window.sscnPlotly ??= import(new URL(path, document.baseURI).href).then(() => window.Plotly));
}

function hasGpu() {
  const context = document.createElement("canvas").getContext("webgl");
  const renderer = context?.getParameter(context.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL);
  freeContext(context);
  return !/swiftshader|llvmpipe|basic render/i.test(renderer);
}

// A browser allows about 16 contexts, and the garbage collector is slow to free them.
function freeContext(context) {
  context?.getExtension("WEBGL_lose_context")?.loseContext();
}

// Without a GPU, antialiasing is over half the time of a picture, and plotly has no setting for it.
function antialiasingOnlyOnGpu(createPlot) {
  antialias ??= hasGpu();
  const canvas = HTMLCanvasElement.prototype;
  const { getContext } = canvas;
  canvas.getContext = function (type, options) {
    return getContext.call(this, type, { ...options, antialias });
  };
  try {
    return createPlot();
  } finally {
    canvas.getContext = getContext;
  }
}

class SharedCamera {
  plots = [];

  // The camera belongs to `key`, and returns home when `subject` changes.
  belongTo(key, subject) {
    Object.assign(this, { key, subject });
    if (movedCameras.get(key)?.subject !== subject) movedCameras.delete(key);
  }

  current() {
    return movedCameras.get(this.key)?.camera ?? this.plots[0].homeCamera;
  }

  move(camera) {
    movedCameras.set(this.key, { camera, subject: this.subject });
    this.share();
  }

  reset() {
    this.plots.forEach((plot) => (plot.settling = undefined));
    movedCameras.delete(this.key);
    this.share();
  }

  share() {
    return Promise.all(this.plots.map((plot) => plot.follow(this.current())));
  }
}

class LinkedPlot {
  // `onPick` gets plotly's description of a clicked point.
  constructor(element, plotly, shared, onPick) {
    Object.assign(this, { element, plotly, shared, onPick });
    this.resizing = new ResizeObserver(() => this.fit());
    shared.plots.push(this);
  }

  async show(data, layout) {
    const isNew = !this.element.layout;
    this.homeCamera = layout.scene.camera;
    this.hovered = undefined;
    this.camera = this.shared.current();
    const scene = { ...layout.scene, camera: this.camera };
    const sized = structuredClone({ ...layout, ...this.size(), scene, showlegend: false });
    // Without a 3D trace plotly would drop the scene and draw 2D axes.
    const traces = data.length ? data : [{ type: "scatter3d", x: [], y: [], z: [] }];
    await antialiasingOnlyOnGpu(() => this.plotly.react(this.element, traces, sized, PLOT_CONFIG));
    if (isNew) this.listen();
  }

  setVisible(index, visible) {
    this.plotly.update(this.element, { visible }, { "scene.camera": structuredClone(this.camera) }, [index]);
  }

  listen() {
    const { element, shared } = this;
    const report = ({ "scene.camera": camera }) => {
      // Following another plot is reported too, and may be out of date by now.
      if (!camera || this.following || JSON.stringify(camera) === JSON.stringify(this.camera)) return;
      this.camera = camera;
      shared.move(camera);
    };
    element.on("plotly_relayouting", report);
    element.on("plotly_relayout", report);
    // Plotly reports no touch, and reports the wheel one notch late. A mouseup makes it report the camera as it is.
    const askForReport = ({ target }) => target.dispatchEvent(new MouseEvent("mouseup"));
    for (const type of ["touchmove", "wheel"]) element.addEventListener(type, askForReport, { passive: true });
    // On a busy machine the camera coasts for a frame or two after the last report.
    const reportOnceStill = async (event) => {
      const turn = (this.settling = Symbol());
      for (let frame = 0; frame < COASTING_FRAMES; frame++) {
        await new Promise(requestAnimationFrame);
        if (turn !== this.settling || !event.target.isConnected) return;
        askForReport(event);
      }
    };
    for (const type of ["pointerup", "wheel"]) element.addEventListener(type, reportOnceStill, { passive: true });
    element.ondblclick = () => shared.reset();

    // plotly_click also fires at the start of every drag, and in place of plotly_hover under a finger.
    let pressed;
    for (const type of ["plotly_hover", "plotly_click"]) element.on(type, ({ points }) => (this.hovered = points[0]));
    element.on("plotly_unhover", () => (this.hovered = undefined));
    element.onpointerdown = (event) => {
      pressed = event;
      this.settling = undefined; // its mouseup would end the drag that starts now
    };
    element.onclick = (event) => {
      const isDrag = Math.hypot(event.x - pressed.x, event.y - pressed.y) > CLICK_SLACK_PIXELS;
      if (!isDrag && this.hovered) this.onPick?.(this.hovered);
    };
    this.resizing.observe(element);
  }

  async follow(camera) {
    if (camera === this.camera || !this.element.layout) return;
    this.settling = undefined;
    this.camera = camera;
    this.following = (this.following ?? 0) + 1;
    await this.plotly.relayout(this.element, { "scene.camera": structuredClone(camera) });
    this.following -= 1;
  }

  size() {
    return { width: Math.max(this.element.clientWidth, 10), height: Math.max(this.element.clientHeight, 10) };
  }

  fit() {
    const { width, height } = this.size();
    if (width === this.element.layout.width && height === this.element.layout.height) return;
    this.plotly.update(this.element, {}, { width, height, "scene.camera": structuredClone(this.camera) });
  }

  remove() {
    this.resizing.disconnect();
    this.shared.plots.splice(this.shared.plots.indexOf(this), 1);
    const context = this.element.querySelector("canvas")?.getContext("webgl");
    this.plotly.purge(this.element);
    freeContext(context);
  }
}
