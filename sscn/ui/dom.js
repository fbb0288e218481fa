// Small tools for building pages. Text always goes in as text, never as markup.

function addElement(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function withCommas(number) {
  return number.toLocaleString("en");
}

// Drawing is asynchronous: steps run in order, and one that is superseded while it waits is dropped.
class DrawingQueue {
  work = Promise.resolve();

  constructor(element) {
    this.element = element;
  }

  add(step) {
    this.latest = step;
    this.element.ariaBusy = "true";
    this.work = this.work
      .then(async () => {
        if (step === this.latest) await step();
        if (step === this.latest) this.element.ariaBusy = "false";
      })
      .catch(reportError);
    return this.work;
  }
}
