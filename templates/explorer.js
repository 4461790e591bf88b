// FORMULAS, which comes first, is written from the metric catalogue.
const root = document.getElementById("explorer");
const models = JSON.parse(root.dataset.models);
const words = root.querySelector("[data-words]").dataset;
const control = (name) => root.querySelector(`[name=${name}]`);
const each = (key, write) =>
  root.querySelectorAll(`[data-${key}]`).forEach((node) => (node.textContent = write(node.dataset[key], node.dataset)));
const [slider, prevalenceSlider, picker] = ["threshold", "prevalence", "model"].map(control);
const count = (n) => Math.round(n).toLocaleString("en-US");

const dots = Array.from({ length: 1000 }, (_, index) => {
  const svg = root.querySelector("svg");
  const dot = svg.appendChild(document.createElementNS(svg.namespaceURI, "circle"));
  dot.setAttribute("cx", Math.floor(index / 20) + 0.5);
  dot.setAttribute("cy", (index % 20) + 0.5);
  dot.setAttribute("r", 0.27);
  return dot;
});

// Never rounds onto an end of the scale that the value has not reached.
function fixed(x, decimals, ends) {
  const text = (digits) =>
    Number(x.toPrecision(15)).toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  while (decimals < 12 && ends.some((end) => x !== end && Number(text(decimals)) === end)) decimals++;
  return text(decimals).replace("-", "−");
}

const percent = (x) => (x === 0 || x === 1 ? 100 * x : fixed(100 * x, 1, [0, 100])) + "%";

function written(value, isPercent) {
  if (Number.isNaN(value)) return words.undefined;
  if (!Number.isFinite(value)) return words.infinite;
  return isPercent ? percent(value) : fixed(value, Math.abs(value) < 10 ? 3 : 1, [0, 1]);
}

function show() {
  const model = models[picker ? picker.selectedIndex : 0];
  const [threshold, tp, fp] = model.stops[slider.value];
  const counts = { tp, fp, fn: model.positives - tp, tn: model.negatives - fp };
  const prevalence = model.prevalences[prevalenceSlider.value];
  const inTest = prevalence === model.inTest;
  const [up, down] = [prevalence / model.positives, (1 - prevalence) / model.negatives];
  const rates = { tp: tp * up, fn: counts.fn * up, fp: fp * down, tn: counts.tn * down };

  const texts = {
    threshold: threshold === null ? words.ownLabels : String(threshold).replace("-", "−"),
    prevalence: inTest ? percent(prevalence) + words.inTest : Number((100 * prevalence).toPrecision(12)) + "%",
  };
  each("text", (key) => texts[key]);
  slider.setAttribute("aria-valuetext", texts.threshold);
  prevalenceSlider.setAttribute("aria-valuetext", texts.prevalence);
  each("count", (key, noun) => `${count(counts[key])} ${(Math.round(counts[key]) === 1 ? noun.one : noun.many) ?? ""}`.trim());
  const risk = model.risk ?? (threshold > 0 && threshold < 1 ? threshold : NaN);
  each("metric", (key) => written(FORMULAS[key].of(inTest ? counts : rates, risk), FORMULAS[key].percent));
  const atStart = +slider.value === model.start[0] && +prevalenceSlider.value === model.start[1];
  root.querySelector("[data-when=reported]").hidden = !(atStart && model.decides);

  const icons = iconArrayOf(rates);
  const real = { found: tp, missed: counts.fn, "false-alarm": fp, cleared: counts.tn };
  each("icons", (kind) => (icons[kind] === 0 && real[kind] > 0 ? "<1" : count(icons[kind])));
  const kinds = Object.entries(icons).flatMap(([kind, n]) => Array(n).fill(kind));
  dots.forEach((dot, index) => dot.setAttribute("class", kinds[index]));
}

function iconArrayOf(rates) {
  const nearest = (x) => Math.floor(x + 0.5 + 1e-9); // Math.round can give -0
  const positives = nearest(1000 * (rates.tp + rates.fn));
  const found = nearest((positives + 1000 * (rates.tp - rates.fn)) / 2);
  const alarms = rates.fp <= rates.tn ? nearest(1000 * rates.fp) : 1000 - positives - nearest(1000 * rates.tn);
  return { found, missed: positives - found, "false-alarm": alarms, cleared: 1000 - positives - alarms };
}

function reset() {
  const model = models[picker ? picker.selectedIndex : 0];
  slider.max = model.stops.length - 1;
  prevalenceSlider.max = model.prevalences.length - 1;
  [slider.value, prevalenceSlider.value] = model.start;
  show();
}

slider.oninput = prevalenceSlider.oninput = show;
control("reset").onclick = reset;
if (picker) picker.onchange = reset;
reset();
root.hidden = false;
