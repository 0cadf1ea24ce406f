// Lays out a Page (page.hpp). Text only ever enters the document as text.
"use strict";

function showTiles(figure, { tiles }) {
  for (const [value, label] of tiles) {
    const tile = figure.append("div").attr("class", "tile");
    tile.append("strong").text(value);
    tile.append("span").text(label);
  }
}

function showTable(figure, { title, rows }) {
  const body = rows.slice(1);
  const numeric = rows[0].map((_, i) => body.every((row) => /^[-+\d.,%± ]*$/.test(row[i])));
  figure.append("figcaption").text(title);
  const table = figure.append("table");
  rows.forEach((row, place) => {
    table.append("tr").selectAll().data(row).join(place === 0 ? "th" : "td")
      .classed("number", (_, i) => numeric[i])
      .text((cell) => cell);
  });
}

function showVerbatim(figure, { title, text }) {
  figure.append("figcaption").text(title);
  figure.append("pre").text(text);
}

function showChart(figure, chart) {
  figure.append("figcaption").text(chart.title);
  const svg = figure.append("svg");
  drawChart(svg, chart);
  const file = new XMLSerializer().serializeToString(svg.node());
  figure.append("a").attr("class", "save").text("Save SVG")
    .attr("download", `${chart.title.toLowerCase().replace(/\W+/g, "-")}.svg`)
    .attr("href", `data:image/svg+xml,${encodeURIComponent(file)}`);
}

const BLOCKS = { tiles: showTiles, table: showTable, verbatim: showVerbatim, chart: showChart };

// Replaces whatever was shown before.
function showPage(page) {
  document.title = page.title;
  const main = d3.select("main").text("");
  main.append("h1").text(page.title);
  main.append("p").text(page.subtitle);
  for (const { title, note, blocks } of page.sections) {
    const section = main.append("section");
    section.append("h2").text(title);
    section.append("p").text(note);
    const grid = section.append("div").attr("class", "blocks");
    for (const block of blocks) {
      BLOCKS[block.kind](grid.append("figure").attr("class", block.kind), block);
    }
  }
}

showPage(JSON.parse(document.getElementById("page").textContent));
