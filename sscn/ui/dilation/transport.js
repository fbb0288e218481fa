// Play, step and scrub. The layer shown is kept in the address, so that a link opens on it.

const STEP_MS = 800;
const LAYER_PARAMETER = "layers";
const OPENING_LAYER = 2;

function addButton(parent, text, label, onclick) {
  return Object.assign(addElement(parent, "button", "", text), { ariaLabel: label, title: label, onclick });
}

class Transport {
  // `onStep` resolves once the layer is drawn.
  constructor(parent, onStep) {
    this.onStep = onStep;
    this.playButton = addButton(parent, "Play", "Play or pause (space)", () => this.toggle());
    this.playButton.className = "sscn-play";
    addButton(parent, "‹", "Previous layer (left arrow)", () => this.jump(this.layer - 1));
    addButton(parent, "›", "Next layer (right arrow)", () => this.jump(this.layer + 1));
    this.slider = Object.assign(addElement(parent, "input"), { type: "range", min: 0, ariaLabel: "Layer" });
    this.slider.oninput = () => this.jump(this.slider.valueAsNumber);
    this.caption = addElement(parent, "output", "sscn-caption");
  }

  get layer() {
    return this.slider.valueAsNumber;
  }

  load(captions) {
    this.captions = captions;
    this.slider.max = captions.length - 1;
    const asked = parseInt(new URLSearchParams(location.search).get(LAYER_PARAMETER));
    this.select(Number.isFinite(asked) ? asked : OPENING_LAYER);
  }

  select(layer) {
    this.slider.value = layer; // which keeps it in range
    this.caption.textContent = this.captions[this.layer];
  }

  go(layer) {
    this.select(layer);
    const address = new URL(location.href);
    address.searchParams.set(LAYER_PARAMETER, this.layer);
    const drawn = this.onStep();
    // An exported page may have no address of its own to change, as in a sandboxed frame.
    if (address.protocol.startsWith("http")) history.replaceState(history.state, "", address);
    return drawn;
  }

  jump(layer) {
    this.pause();
    this.go(layer);
  }

  async toggle() {
    if (this.playing) return this.pause();
    const turn = (this.playing = Symbol());
    const isAtEnd = () => this.layer === this.captions.length - 1;
    this.playButton.textContent = "Pause";
    while (this.playing === turn) {
      const waited = new Promise((resolve) => setTimeout(resolve, STEP_MS));
      await this.go(isAtEnd() ? 0 : this.layer + 1);
      if (this.playing === turn && isAtEnd()) this.pause();
      await waited;
    }
  }

  pause() {
    this.playing = undefined;
    this.playButton.textContent = "Play";
  }

  // Keys work from anywhere, as a lecturer needs, except where a widget has a use for them.
  press(event) {
    const isTaken = event.target.closest("input, textarea, [role=slider], [role=combobox], [role=radio]");
    if (isTaken || event.altKey || event.ctrlKey || event.metaKey || !this.captions) return;
    if (event.key === "ArrowLeft") this.jump(this.layer - 1);
    else if (event.key === "ArrowRight") this.jump(this.layer + 1);
    else if (event.key === " " && !event.target.closest("button, a")) this.toggle();
    else return;
    event.preventDefault();
  }
}
