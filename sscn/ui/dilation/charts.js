// The counters under each picture, and one small chart for each of them.

const MEASURES = [
  { key: "sites", name: "active sites", title: "Active sites" },
  { key: "flops", name: "FLOPs", title: "FLOPs so far" },
  { key: "memory", name: "memory", title: "Memory so far, in hidden values" },
];
const CHART = { width: 300, height: 120, left: 42, right: 10, top: 8, bottom: 20 };
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function shortNumber(number) {
  return number < 100_000 ? withCommas(number) : compact.format(number).replace("B", "G").replace("K", "k");
}

function showCounters(element, shot, dense) {
  element.replaceChildren();
  for (const { key, name, title } of MEASURES) {
    const counter = addElement(element, "div", `sscn-${key}`);
    counter.title = `${title}: ${withCommas(shot[key])}`;
    addElement(counter, "b", "", shortNumber(shot[key]));
    addElement(counter, "span", "", name);
    const share = (100 * shot[key]) / dense[key];
    if (shot !== dense && dense.flops) addElement(counter, "span", "", `${+share.toPrecision(2)} % of dense`);
  }
}

function addShape(parent, tag, attributes, text = "") {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return shape;
}

function showCharts(element, { operators }, layer) {
  element.replaceChildren();
  const { width, height, left, right, top, bottom } = CHART;
  const depth = operators[0].shots.length - 1;
  for (const { key, title } of MEASURES) {
    const figure = addElement(element, "figure");
    addElement(figure, "figcaption", "", title);
    const chart = addShape(figure, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, by layer` });
    const most = Math.max(1, ...operators.flatMap(({ shots }) => shots.map((shot) => shot[key])));
    const x = (number) => left + ((width - left - right) * number) / depth;
    const y = (value) => height - bottom - ((height - bottom - top) * value) / most;
    for (const value of [0, Math.round(most / 2), most]) {
      addShape(chart, "line", { x1: left, x2: width - right, y1: y(value), y2: y(value) });
      addShape(chart, "text", { x: left - 5, y: y(value) + 3.5, "text-anchor": "end" }, shortNumber(value));
    }
    for (let number = 0; number <= depth; number++) {
      addShape(chart, "text", { x: x(number), y: height - 5, "text-anchor": "middle" }, number || "input");
    }
    addShape(chart, "line", { x1: x(layer), x2: x(layer), y1: top, y2: height - bottom });
    for (const { color, shots } of operators) {
      const points = shots.map((shot, number) => [x(number), y(shot[key])]);
      addShape(chart, "polyline", { points, stroke: color, opacity: 0.3 });
      addShape(chart, "polyline", { points: points.slice(0, layer + 1), stroke: color });
      addShape(chart, "circle", { cx: points[layer][0], cy: points[layer][1], r: 3.5, fill: color });
    }
  }
}
