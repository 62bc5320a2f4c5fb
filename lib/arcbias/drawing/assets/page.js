"use strict";

function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

function draw(element, specification) {
  return vegaEmbed(element, specification, { actions: false, renderer: "svg" });
}

window.addEventListener("DOMContentLoaded", async () => {
  const charts = embedded("charts");
  for (const element of document.querySelectorAll("[data-chart]")) {
    await draw(element, charts[element.dataset.chart]);
    // Let the page paint between charts.
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = "true";
});
