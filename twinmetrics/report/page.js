"use strict";
// Every count and rate at a stop comes worded from Python. Only Bayes' rule is worked out here.
const { live, models, grid } = JSON.parse(document.getElementById("stops").textContent);
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [slider, box] = [one("#prevalence-slider"), one("#prevalence-percent")];
let prevalence = Number(box.dataset.share);

function place(chart, across, up) {
  const [left, top, width, height] = chart.dataset.frame.split(" ").map(Number);
  return [left + across * width, top + (1 - up) * height];
}

function moveMarker(chartId, index, across, up) {
  const marker = one(`#${chartId} [data-marker="${index}"]`);
  if (!marker) return;
  marker.setAttribute("visibility", Number.isFinite(up) ? "visible" : "hidden");
  if (!Number.isFinite(up)) return;
  const [x, y] = place(marker.ownerSVGElement, across, up);
  marker.setAttribute("cx", x);
  marker.setAttribute("cy", y);
}

function showStop(index) {
  const model = models[index];
  const [recall, fpr, precision, cut, cells, shades] = model.stops[model.at];
  const figures = Object.fromEntries(cells.split(";").map((cell, n) => [live[n], cell.split("|")]));
  for (const cell of all(`[data-model="${index}"][data-live]`)) {
    const [value, interval = ""] = figures[cell.dataset.live];
    cell.firstChild.textContent = value;
    if (one("small", cell)) one("small", cell).textContent = interval;
  }
  shades.split(";").forEach((shade, n) => {
    const name = ["tp", "fp", "fn", "tn"][n];
    const [background, count, share] = one(`#matrix-${index} [data-cell="${name}"]`).children;
    [share.textContent, background.style.fillOpacity] = shade.split("|");
    count.textContent = figures[name][0];
  });
  moveMarker("roc", index, fpr, recall);
  moveMarker("pr", index, recall, precision);
  for (const line of all(`[data-cut="${index}"]`)) {
    // The calibration chart has an axis of its own, from 0 to `high`.
    const { high } = line.dataset;
    const threshold = Number(figures.threshold[0].replace(/inf|nan/, "Infinity"));
    const across = high ? Math.min(1, Math.max(0, threshold / high)) : cut;
    for (const end of ["x1", "x2"]) line.setAttribute(end, place(line.ownerSVGElement, across, 0)[0]);
  }
  one(`#threshold-${index}`).setAttribute("aria-valuetext", figures.threshold[0]);
  [model.recall, model.fpr] = [recall, fpr];
  showPrevalence();
}

function bayes({ recall, fpr }, share) {
  const [tp, fn, fp, tn] = [share * recall, share * (1 - recall), (1 - share) * fpr, (1 - share) * (1 - fpr)];
  return { precision: tp / (tp + fp), npv: tn / (tn + fn) };
}

function worded(value) {
  if (Number.isNaN(value)) return "undefined";
  if (value > 0 && value < 0.001) return value.toPrecision(3);
  return value.toFixed(value > 0.9999 && value < 1 ? Math.ceil(-Math.log10(1 - value)) : 4);
}

function showPrevalence() {
  const chart = one("#prevalence svg");
  const along = (share) => Math.max(0, 1 - Math.log(share) / Math.log(grid[0]));
  models.forEach((model, index) => {
    const rates = bayes(model, prevalence);
    for (const cell of all(`[data-model="${index}"] [data-bayes]`)) {
      cell.textContent = worded(rates[cell.dataset.bayes]);
    }
    const points = grid.map((share) => place(chart, along(share), bayes(model, share).precision));
    const path = Number.isNaN(rates.precision) ? "" : "M" + points.join(" ");
    one(`[data-line="${index}"]`, chart).setAttribute("d", path);
    moveMarker("prevalence", index, along(prevalence), rates.precision);
  });
}

function setPrevalence(percent) {
  const isValid = percent > 0 && percent < 100;
  box.setAttribute("aria-invalid", !isValid);
  if (!isValid) return;
  prevalence = percent / 100;
  one("#prevalence-shown").textContent = `${percent}%`;
  showPrevalence();
}

models.forEach((model, index) => {
  const input = one(`#threshold-${index}`);
  input?.addEventListener("input", () => {
    model.at = model.stops.length - 1 - input.valueAsNumber; // stops fall, the slider rises
    showStop(index);
  });
});
one("#reset")?.addEventListener("click", () => {
  for (const input of all(".sliders input")) {
    input.value = input.defaultValue;
    input.dispatchEvent(new Event("input"));
  }
});
slider.addEventListener("input", () => {
  box.value = Number((100 * 10 ** slider.valueAsNumber).toPrecision(2));
  setPrevalence(box.valueAsNumber);
});
box.addEventListener("input", () => {
  setPrevalence(box.valueAsNumber);
  slider.value = Math.log10(prevalence);
});
for (const control of all(".control")) control.hidden = false;
