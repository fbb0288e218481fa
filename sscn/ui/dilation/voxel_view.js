// A 3D picture as plotly cubes. Only faces that border on empty space are drawn, so no picture needs thinning.

const CUBE_LIGHT = { ambient: 0.8, diffuse: 0.35, specular: 0, fresnel: 0, facenormalsepsilon: 0 };
const CHECKER_SHADE = 0.92; // every other cube is a little darker, so that single sites show
const SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]];

// Into plotly's unit cube, whose turntable only has Z up.
function toScene([x, y, z], size) {
  return [x / size - 0.5, 0.5 - z / size, y / size - 0.5].map((value) => value * 0.99);
}

function shaded(color, factor) {
  return `rgb(${[1, 3, 5].map((at) => Math.round(parseInt(color.slice(at, at + 2), 16) * factor))})`;
}

function outerFaces({ codes, size }) {
  const faces = [];
  const strides = [size * size, size, 1];
  codes.forEach((code, cell) => {
    if (!code) return;
    for (let axis = 0; axis < 3; axis++) {
      const position = Math.floor(cell / strides[axis]) % size;
      for (let side = 0; side < 2; side++) {
        const isAtRim = position === side * (size - 1);
        if (!isAtRim && codes[cell + (side ? strides[axis] : -strides[axis])]) continue;
        faces.push({ code, site: strides.map((stride) => Math.floor(cell / stride) % size), axis, side });
      }
    }
  });
  return faces;
}

// Four corners and two triangles for each face. With `facecolor`, plotly's texts and clicks go by triangle.
function cubesTrace(film, faces, size, ink) {
  const [x, y, z] = [0, 1, 2].map(() => new Float32Array(4 * faces.length));
  const [i, j, k] = [0, 1, 2].map(() => new Uint32Array(2 * faces.length));
  const shades = film.colors.map((color) => [shaded(color, 1), shaded(color, CHECKER_SHADE)]);
  const chosen = film.site?.map((position) => Math.floor((position * size) / film.size));
  const facecolor = [];
  faces.forEach(({ code, site, axis, side }, face) => {
    const first = 4 * face;
    const isChosen = chosen?.every((position, at) => position === site[at]);
    SQUARE.forEach((steps, corner) => {
      const position = [...site];
      position[axis] += side;
      position[(axis + 1) % 3] += steps[0];
      position[(axis + 2) % 3] += steps[1];
      [x[first + corner], y[first + corner], z[first + corner]] = toScene(position, size);
    });
    for (let half = 0; half < 2; half++) {
      i[2 * face + half] = first;
      j[2 * face + half] = first + half + 1;
      k[2 * face + half] = first + half + 2;
      facecolor.push(isChosen ? ink : shades[code][(site[0] + site[1] + site[2]) % 2]);
    }
  });
  const text = faces.flatMap(({ code }) => Array(2).fill(meaningOf(film, code)));
  const look = { flatshading: true, lighting: CUBE_LIGHT, hoverinfo: "text", hoverlabel: { bgcolor: "#1d2530" } };
  return { type: "mesh3d", x, y, z, i, j, k, facecolor, text, ...look };
}

function linesTrace(points, color, width) {
  const [x, y, z] = [0, 1, 2].map((axis) => points.map((point) => point[axis]));
  return { type: "scatter3d", mode: "lines", x, y, z, line: { color, width }, hoverinfo: "skip" };
}

function floorTrace(size) {
  return linesTrace([...SQUARE, SQUARE[0]].map(([x, z]) => toScene([x * size, 0, z * size], size)), "#8c96a3", 2);
}

function edgesTrace(boxes, size, color) {
  const points = [];
  for (const { low, edge } of boxes) {
    for (let axis = 0; axis < 3; axis++) {
      for (const steps of SQUARE) {
        for (const along of [0, 1]) {
          const corner = [along, ...steps].map((_, at, offsets) => low[at] + edge * offsets[(at + 3 - axis) % 3]);
          points.push(toScene(corner.map((position) => Math.min(Math.max(position, 0), size)), size));
        }
        points.push([null, null, null]);
      }
    }
  }
  return linesTrace(points, color, 4);
}

class VoxelView {
  constructor(element, player, plotly) {
    this.element = addElement(element, "div", "sscn-voxels");
    this.plot = new LinkedPlot(this.element, plotly, player.camera, ({ pointNumber }) =>
      player.chooseSite(this.faces[Math.floor(pointNumber / 2)].site.map((position) => position * this.scale)),
    );
  }

  async show(film, layer, shot) {
    const marks = film.site ? [siteBox(film, layer)] : [];
    if (shot.window && !film.showsField) marks.push(windowBox(film, layer, shot.window));
    const ink = getComputedStyle(this.element).color;
    // Dense and SSC look the same from one layer to the next.
    const content = JSON.stringify([shot.picture, film.colors, film.size, film.showsField, marks, ink]);
    if (content === this.content) return;
    this.content = content;
    this.faces = outerFaces(shot);
    this.scale = film.size / shot.size;
    const traces = [floorTrace(film.size)];
    if (this.faces.length) traces.push(cubesTrace(film, this.faces, shot.size, ink));
    if (marks.length) traces.push(edgesTrace(marks, film.size, ink));
    await this.plot.show(traces, film.layout);
  }

  remove() {
    this.plot.remove();
    this.element.remove();
  }
}
