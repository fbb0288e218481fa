// What one operator does at the chosen site: the paper's Figure 3 and its row of Table 2.

function showSiteCard(card, film, operator, layer) {
  const wasOpen = card.querySelector("details")?.open ?? true;
  card.replaceChildren();
  if (!film.site) return;
  const { window: seen, reach } = operator.shots[layer];
  if (seen) addWindow(card, seen, film.dim);
  const facts = addElement(card, "div", "sscn-facts");
  if (seen) addCost(facts, film, seen, operator.name === "Dense");
  else addElement(facts, "div", "", "Step to a layer to see its window.");
  const field = addElement(facts, "div", "sscn-reach", "Receptive field: ");
  addElement(field, "b", "", withCommas(reach));
  field.append(` of ${withCommas(operator.shots[0].sites)} inputs`);
  if (seen?.rules.length) addRules(card, seen.rules).open = wasOpen;
}

// In 3D, one square for each step along the first axis.
function addWindow(card, { size, active, rules, is_computed: isComputed }, dim) {
  const rowAt = new Map(rules.map(([offset, inputRow]) => [offset, inputRow]));
  const element = addElement(card, "div", `sscn-window sscn-${dim}d`);
  element.classList.toggle("sscn-skipped", !isComputed);
  element.style.setProperty("--sscn-size", size);
  let slice;
  active.forEach((isActive, offset) => {
    if (offset % size ** 2 === 0) slice = addElement(element, "div");
    const hasRoom = dim === 2 && size <= 3;
    const cell = addElement(slice, "span", isActive ? "sscn-active" : "", hasRoom ? rowAt.get(offset) : "");
    cell.title = `offset ${offset}: ${rowAt.has(offset) ? `input row ${rowAt.get(offset)}` : isActive ? "active" : "inactive"}`;
  });
}

function addCost(facts, { planes, dim }, { size, active, is_computed: isComputed, rules, flops, memory }, isDense) {
  const count = active.filter(Boolean).length;
  const state = isDense ? `Reads all ${active.length} sites` : `${isComputed ? "Active" : "Stays inactive"}, a = ${count}`;
  const factor = isDense ? `${size}${dim === 2 ? "²" : "³"}` : "a";
  const formula = isComputed ? `${factor}·m·n = ${isDense ? active.length : rules.length}·${planes}·${planes} = ` : "";
  addElement(facts, "b", "", state);
  addElement(addElement(facts, "div", "sscn-cost", `FLOPs: ${formula}`), "b", "", withCommas(flops));
  addElement(addElement(facts, "div", "", `Memory: ${isComputed ? "n = " : ""}`), "b", "", memory);
}

function addRules(card, rules) {
  const details = addElement(card, "details", "sscn-rules");
  addElement(details, "summary", "", "Rule book (offset: input row → output row)");
  const list = addElement(details, "div");
  for (const [offset, inputRow, outputRow] of rules) addElement(list, "span", "", `${offset}: ${inputRow} → ${outputRow}`);
  return details;
}
