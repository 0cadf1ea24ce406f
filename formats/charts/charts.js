// Draws a Chart (page.hpp) with D3, as an SVG element that can stand alone in a file.
"use strict";

const COLOURS = ["#2563b0", "#e07b1a", "#1a9a78", "#c9414f", "#8460bd",
                 "#4fb0dc", "#8c6239", "#d877b4", "#8f9a22", "#6b7686"];
const INK = "#3c4557";
const WIDTH = 560;
const PLOT = { left: 62, right: WIDTH - 16, height: 230 };
const MOST_DOTS = 30;
const WIDEST_BAR = 72;

const plain = d3.format(",.7~r");
// One format for all of a scale's numbers: 250k beside 50k, and never beside 50,000.
const formatFor = (scale) => (d3.max(scale.domain(), Math.abs) < 1e5 ? plain : d3.format(".4~s"));
const colourOf = (place) => COLOURS[place % COLOURS.length];

// A saved figure is XML, which has no place for most control characters.
const printable = (text) => text.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");

// Cut in the middle, because like names tend to differ at their ends.
function shortened(text, most) {
  const letters = [...printable(text)];
  if (letters.length > most) {
    letters.splice(most / 2, letters.length - most + 1, "…");
  }
  return letters.join("");
}

// A bar's x is the place of its category.
function pointsOf(series) {
  return series.y.map((y, i) => {
    const margin = series.margin[i] ?? 0;
    return { x: series.x[i] ?? i, y, margin, low: y - margin, high: y + margin };
  });
}

const known = (point) => point.y !== null;

function addTip(marks, name, placeOf) {
  marks.append("title").text((point) => {
    const margin = point.margin ? ` ± ${d3.format(",.3~r")(point.margin)}` : "";
    return printable(`${name}, ${placeOf(point)}: ${plain(point.y)}${margin}`);
  });
}

// Returns the height that it took. One series needs no legend.
function drawLegend(svg, series) {
  let [x, y] = [PLOT.left, 0];
  if (series.length < 2) {
    return y;
  }
  series.forEach(({ name }, place) => {
    const entry = svg.append("g");
    entry.append("rect").attr("y", 4).attr("width", 10).attr("height", 10).attr("rx", 2)
      .attr("fill", colourOf(place));
    const label = entry.append("text").attr("x", 15).attr("y", 13).text(shortened(name, 60));
    const width = label.node().getComputedTextLength() + 32;
    if (x + width > WIDTH && x > PLOT.left) {
      [x, y] = [PLOT.left, y + 18];
    }
    entry.attr("transform", `translate(${x},${y})`);
    x += width;
  });
  return y + 18;
}

function drawAxis(plot, axis, x, y) {
  const group = plot.append("g").attr("transform", `translate(${x},${y})`).call(axis)
    .attr("font-size", null).attr("font-family", null);
  group.select(".domain").remove();
  group.selectAll("line").attr("stroke", "#e1e5ec");
  return group;
}

function drawValueAxis(plot, chart, fromZero) {
  const points = chart.series.flatMap(pointsOf).filter(known);
  const ends = points.flatMap((point) => [point.low, point.high]);
  let [low, high] = d3.extent(fromZero || ends.length === 0 ? [0, ...ends] : ends);
  if (high - low <= Math.abs(high) * 1e-6) {
    [low, high] = [Math.min(low, 0), Math.max(high * 1.2, 1)];
  }
  // Padded rather than rounded, which would take a share of 100.1% up to 110.
  const pad = (high - low) * 0.04;
  const y = d3.scaleLinear([low === 0 ? 0 : low - pad, high + pad], [PLOT.height, 0]);
  const axis = d3.axisLeft(y).ticks(6).tickFormat(formatFor(y));
  drawAxis(plot, axis.tickSize(PLOT.left - PLOT.right).tickPadding(6), PLOT.left, 0);
  plot.append("text").attr("transform", `translate(11,${PLOT.height / 2}) rotate(-90)`)
    .attr("text-anchor", "middle").text(shortened(chart.yLabel, 44));
  return y;
}

// Returns the height of its labels, as drawBars does.
function drawLines(plot, chart) {
  const y = drawValueAxis(plot, chart, false);
  const xs = chart.series.flatMap((series) => series.x);
  const x = d3.scaleLinear(d3.extent(xs), [PLOT.left, PLOT.right]);
  drawAxis(plot, d3.axisBottom(x).ticks(7).tickFormat(formatFor(x)), 0, PLOT.height);
  const line = d3.line().defined(known).x((p) => x(p.x)).y((p) => y(p.y));
  const band = d3.area().defined(known).x((p) => x(p.x)).y0((p) => y(p.low)).y1((p) => y(p.high));
  chart.series.forEach((series, place) => {
    const points = pointsOf(series);
    const sparse = points.length <= MOST_DOTS;
    const group = plot.append("g").attr("fill", colourOf(place));
    if (series.margin.length > 0) {
      group.append("path").attr("class", "band").attr("d", band(points)).attr("opacity", 0.18);
    }
    group.append("path").attr("class", "line").attr("d", line(points)).attr("fill", "none")
      .attr("stroke", colourOf(place)).attr("stroke-width", sparse ? 2 : 1.4)
      .attr("stroke-linejoin", "round")
      .append("title").text(printable(series.name));
    group.selectAll().data(sparse ? points.filter(known) : []).join("circle")
      .attr("cx", (p) => x(p.x)).attr("cy", (p) => y(p.y)).attr("r", 3)
      .call(addTip, series.name, (p) => plain(p.x));
  });
  return 20;
}

// Labels that do not fit side by side are slanted.
function drawCategories(plot, x, categories) {
  const axis = d3.axisBottom(x).tickFormat((place) => shortened(categories[place], 24));
  const labels = drawAxis(plot, axis, 0, PLOT.height).selectAll("text");
  const widest = d3.max(labels.nodes(), (label) => label.getComputedTextLength());
  if (widest < x.step() - 4) {
    return 20;
  }
  labels.attr("text-anchor", "end").attr("transform", "translate(-8,2) rotate(-45)");
  return 20 + widest * Math.SQRT1_2;
}

function drawBars(plot, chart) {
  const y = drawValueAxis(plot, chart, true);
  const x = d3.scaleBand(d3.range(chart.categories.length), [PLOT.left, PLOT.right]).padding(0.25);
  const width = Math.min(x.bandwidth() / chart.series.length, WIDEST_BAR);
  chart.series.forEach((series, place) => {
    const offset = x.bandwidth() / 2 + (place + 0.5 - chart.series.length / 2) * width;
    const bars = plot.selectAll().data(pointsOf(series).filter(known)).join("g")
      .attr("transform", (p) => `translate(${x(p.x) + offset},0)`)
      .call(addTip, series.name, (p) => chart.categories[p.x]);
    bars.append("rect").attr("class", "bar").attr("fill", colourOf(place))
      .attr("x", -0.47 * width).attr("width", 0.94 * width)
      .attr("y", (p) => Math.min(y(p.y), y(0))).attr("height", (p) => Math.abs(y(p.y) - y(0)));
    bars.filter((p) => p.margin > 0).append("path").attr("stroke", INK)
      .attr("d", (p) => `M-3,${y(p.low)}h6m-3,0V${y(p.high)}m-3,0h6`);
    bars.filter(() => width > 30).append("text").attr("text-anchor", "middle").attr("font-size", 11)
      .attr("y", (p) => y(Math.max(p.high, 0)) - 4)
      .text((p) => formatFor(y)(Math.abs(p.y) < 100 ? +p.y.toPrecision(3) : Math.round(p.y)));
  });
  return drawCategories(plot, x, chart.categories);
}

// `svg` must be in the document, where text can be measured.
function drawChart(svg, chart) {
  svg.attr("font-family", "Helvetica, Arial, sans-serif").attr("font-size", 12)
    .attr("fill", INK).attr("color", INK)
    .attr("role", "img").attr("aria-label", printable(chart.title));
  const top = drawLegend(svg, chart.series) + 16;
  const plot = svg.append("g").attr("transform", `translate(0,${top})`);
  const draw = chart.categories.length > 0 ? drawBars : drawLines;
  const bottom = PLOT.height + draw(plot, chart) + 16;
  plot.append("text").attr("x", (PLOT.left + PLOT.right) / 2).attr("y", bottom)
    .attr("text-anchor", "middle").text(shortened(chart.xLabel, 70));
  const height = Math.ceil(top + bottom + 5);
  svg.attr("viewBox", [0, 0, WIDTH, height]).attr("width", WIDTH).attr("height", height);
}
