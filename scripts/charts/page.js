// Builds the report from the page's data. Names only ever enter the page as text nodes.
// Every figure comes with the data; this only lays them out.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const DASHES = [[], [6, 3], [2, 2], [8, 3, 2, 3]];
const MARKERS = ["circle", "rect", "triangle", "rectRot", "rectRounded"];

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

const ms = (value) => (value < 100 ? value.toPrecision(3) : value.toFixed(0));
const share = (value) => value.toFixed(1);
const whole = (value) => Math.round(value).toLocaleString("en");
const megabytes = (bytes) => ms(bytes / 1e6);
const colour = (index) => data.colours[index % data.colours.length];

// ---- Tables ----

function addVerdict(parent, verdict) {
  add(parent, "span", verdict === "noisy" ? "too noisy to tell" : verdict, `verdict ${verdict}`);
}

function addCheck(check) {
  addVerdict(add(main, "h2", `Verdict of ${check.file} against ${check.baseline}: `), check.verdict);
  const table = add(add(main, "div", "", "scroll"), "table");
  const gates = Object.keys(check.gates);
  const head = add(table, "tr");
  for (const title of ["scene", "config", ...gates, "all"]) add(head, "th", title);
  const list = add(main, "ul");
  for (const run of check.runs) {
    const row = add(table, "tr");
    add(row, "td", run.scene);
    add(row, "td", run.config);
    for (const gate of gates) addVerdict(add(row, "td"), run.gates[gate]);
    addVerdict(add(row, "td"), run.verdict);
    for (const finding of run.findings.filter((each) => each.verdict !== "same")) {
      const item = add(list, "li");
      addVerdict(item, finding.verdict);
      item.append(` ${run.scene}, ${run.config}: ${finding.message}`);
      for (const frame of finding.worst_frames ?? []) add(item, "code", frame.command);
    }
  }
}

const COLUMNS = [
  ["scene", "scene"],
  ["config", "config"],
  ["frame_ms", "whole frame ms", ms],
  ["frame_speedup", "whole frame speed-up", (_, run) => run.frame_speedup_text],
  ["ms_mean", "mean ms", ms],
  ["ms_cold", "cold ms", ms],
  ["instructions", "instructions", whole],
  ["speedup", "speed-up", (_, run) => run.speedup_text],
  ["ms_p50", "median ms", ms],
  ["ms_p95", "p95 ms", ms],
  ["ms_max", "max ms", ms],
  ["candidates", "candidates", whole],
  ["cull_pct", "chunks culled %", share],
  ["drawn", "chunks drawn", whole],
  ["quad_cull_pct", "quads culled %", share],
  ["quad_efficiency_pct", "efficiency by quads %", share],
  ["efficiency_pct", "efficiency by chunks %", share],
  ["false_culls", "false culls", whole],
  ["wrong_pixels", "wrong pixels a frame", ms],
  ["casters", "shadow casters", whole],
  ["shadow_ms", "shadow ms", ms],
  ["false_caster_culls", "false caster culls a frame", ms],
  ["drawn_quads", "quads drawn", whole],
  ["memory_bytes", "memory MB", megabytes],
].filter(([key]) => data.runs.some((run) => run[key] !== null));

const RENDERERS = [...new Set(data.runs.flatMap((run) => run.renderer ?? []))].join(" or ");

// Each term is defined if the table has the column.
const TERMS = [
  ["frame_ms", "Whole frame", `The mean time to cull, submit and finish drawing, on ${RENDERERS}. The other times are the CPU's culling alone.`],
  ["ms_cold", "Cold", "The mean time with the CPU's caches emptied before each frame, as an engine's other work leaves them."],
  ["speedup", "Speed-up", "The mean time of the reference run, over this run's. Hover to see which that is. A ~ marks a difference that noise could explain."],
  ["cull_pct", "Culled", "The share of candidates dropped, or of their quads. Candidates are the chunks in range and in the frustum that have something to draw."],
  ["efficiency_pct", "Efficiency", "The share of hidden candidates that the culler dropped, where hidden means that the ray caster sees them from no pixel. 100% is perfect. By quads, each chunk counts as much as it would cost to draw."],
  ["false_culls", "False culls", "Visible chunks that were dropped, summed over the frames. Each is a hole in the picture."],
  ["drawn", "Drawn", "The chunks kept, and their quads, in a mean frame: the candidates that were not culled, and any that the culler kept outside the frustum."],
];

function addTerms() {
  const list = add(main, "dl", "", "note");
  for (const [key, term, meaning] of TERMS) {
    if (!COLUMNS.some(([shown]) => shown === key)) continue;
    add(list, "dt", term);
    add(list, "dd", meaning);
  }
}

// Each column is a key, a title and, for numbers, a format. `decorate` may add to a cell.
function addTable(parent, id, columns, rows, decorate = () => {}) {
  const table = add(add(parent, "div", "", "scroll"), "table");
  table.id = id;
  const head = add(add(table, "thead"), "tr");
  const body = add(table, "tbody");
  const fill = (sorted) => {
    body.replaceChildren();
    for (const item of sorted) {
      const row = add(body, "tr");
      for (const [key, , format] of columns) {
        const text = item[key] == null ? "" : (format ?? String)(item[key], item);
        const cell = add(row, "td", "", format ? "number" : text.length > 24 ? "name" : "");
        // A long spec may break after its commas.
        for (const part of format ? [text] : text.split(/(?<=,)/)) cell.append(part, document.createElement("wbr"));
        if (text) decorate(cell, key, item);
      }
    }
  };
  for (const [key, title, format] of columns) {
    const cell = add(head, "th", "", format ? "number" : "");
    add(cell, "button", title);
    cell.onclick = () => {
      const sign = cell.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of head.children) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const order = (a, b) => (format ? (a ?? -1) - (b ?? -1) : (a ?? "").localeCompare(b ?? ""));
      fill([...rows].sort((a, b) => sign * order(a[key], b[key])));
    };
  }
  fill(rows);
}

function addSummary() {
  add(main, "h2", "Runs");
  const references = new Set(data.runs.flatMap((run) => run.speedup_over ?? []));
  const named = data.runs.length <= data.colours.length;
  addTable(main, "runs", COLUMNS, data.runs, (cell, key, run) => {
    const over = run[`${key}_over`];
    if (over) cell.title = `against ${over}`;
    if (over === null || (over && named)) add(cell, "small", over ? cell.title : "reference");
    if (key === "ms_mean" && run.doubt) add(cell, "small", "in doubt").title = run.doubt;
    if (key === "ms_max") add(cell, "small", `frame ${run.worst_frame}`);
  });
  if (!named && references.size === 1) add(main, "p", `Speed-ups are against ${[...references][0]}.`, "note");
  for (const doubt of new Set(data.runs.flatMap((run) => run.doubt ?? []))) {
    const [first, ...others] = data.runs.filter((run) => run.doubt === doubt);
    const more = others.length ? `, nor those of ${others.length} more marked "in doubt"` : "";
    add(main, "p", `Do not trust the times of ${first.config} in ${first.scene}${more}: ${doubt}.`, "note");
  }
  addTerms();
}

// ---- Charts ----

const axis = (text, more = {}) => ({ type: "linear", title: { display: true, text }, ...more });

// A culler that reuses work has a tiny median and rare long frames, and both must show.
const spread = (runs) => runs.flatMap((run) => [run.ms_p50, run.ms_p99]);
const means = (runs) => runs.map((run) => run.ms_mean);

function timeAxis(times, text) {
  const least = Math.min(...times);
  if (least <= 0 || Math.max(...times) < 12 * least) return axis(text, { beginAtZero: true });
  const short = (value) => String(Number(ms(value)));
  const callback = (value) => (/^[0.]*[125]0*$/.test(short(value)) ? short(value) : null);
  return axis(`${text} (log scale)`, { type: "logarithmic", ticks: { callback } });
}

function addChart(grid, title, type, chartData, options, painters = []) {
  const cell = add(grid, "div");
  add(cell, "h3", title);
  const box = add(cell, "div", "", "chart");
  const letters = chartData.datasets.reduce((sum, each) => sum + Math.min(each.label?.length ?? 0, 70), 0);
  if (!grid.classList.contains("wide")) box.style.height = `${300 + 22 * Math.ceil(letters / 55)}px`;
  const legend = { position: "bottom", labels: { boxWidth: 12, usePointStyle: type === "scatter" } };
  const plugins = { legend, ...options.plugins };
  const settings = { animation: false, maintainAspectRatio: false, ...options, plugins };
  return new Chart(add(box, "canvas"), { type, data: chartData, options: settings, plugins: painters });
}

function addLines(grid, title, runs, pointsOf, x, y) {
  const datasets = runs.map((run, index) => ({
    label: run.config,
    data: pointsOf(run),
    borderColor: colour(index),
    backgroundColor: colour(index),
    borderDash: DASHES[Math.floor(index / data.colours.length) % DASHES.length],
    borderWidth: 1.3,
    pointRadius: run.count < 50 ? 2 : 0,
  }));
  const interaction = { mode: "nearest", axis: "x", intersect: false };
  return addChart(grid, title, "line", { datasets }, { interaction, scales: { x, y } });
}

// Dragging across any of the charts zooms them all to those frames.
function linkZoom(charts) {
  const show = (min, max) => {
    for (const chart of charts) {
      Object.assign(chart.options.scales.x, { min, max });
      chart.update();
    }
  };
  for (const chart of charts) {
    const { canvas } = chart;
    let start = null;
    const frameAt = (pixel) => chart.scales.x.getValueForPixel(pixel);
    canvas.style.cursor = "crosshair";
    canvas.onmousedown = (event) => (start = event.offsetX);
    canvas.onmousemove = (event) => {
      if (start === null) return;
      const [from, to] = [start, event.offsetX].sort((a, b) => a - b);
      canvas.style.background = `linear-gradient(90deg, #0000 ${from}px, #0072b222 0 ${to}px, #0000 0)`;
    };
    canvas.onmouseup = canvas.onmouseleave = (event) => {
      if (start !== null && Math.abs(event.offsetX - start) > 5) {
        const { min, max } = chart.scales.x;
        const ends = [start, event.offsetX].map((at) => Math.min(Math.max(frameAt(at), min), max));
        show(Math.floor(Math.min(...ends)), Math.ceil(Math.max(...ends)));
      }
      start = null;
      canvas.style.background = "";
    };
    canvas.ondblclick = () => show(undefined, undefined);
  }
}

function addFrames(grid, runs) {
  const points = (key) => (run) => run.frames.map((x, i) => ({ x, y: run[key][i] }));
  const frames = () => axis("frame", { bounds: "data", ticks: { precision: 0 } });
  const drawn = axis("chunks", { beginAtZero: true });
  linkZoom([
    addLines(grid, "Time by frame", runs, points("msByFrame"), frames(), timeAxis(spread(runs), "ms")),
    addLines(grid, "Chunks drawn, by frame", runs, points("drawnByFrame"), frames(), drawn),
  ]);
}

function addDistribution(grid, runs) {
  const points = (run) =>
    [...run.msByFrame].sort((a, b) => a - b).map((y, i) => ({ x: (100 * (i + 1)) / run.count, y }));
  const x = axis("% of frames that take at most this long", { min: 0, max: 100 });
  addLines(grid, "Distribution of frame times", runs, points, x, timeAxis(spread(runs), "ms"));
}

function addMeans(grid, runs) {
  const names = [...new Set(runs.flatMap((run) => Object.keys(run.stages)))];
  const staged = (run) => Object.values(run.stages).reduce((sum, value) => sum + value, 0);
  const datasets = names.map((name, index) => ({
    label: name,
    data: runs.map((run) => run.stages[name] ?? 0),
    backgroundColor: colour(index),
  }));
  const rest = runs.map((run) => Math.max(run.ms_mean - staged(run), 0));
  datasets.push({ label: names.length ? "not in a stage" : "all culling", data: rest, backgroundColor: "#bbb" });
  const labels = runs.map((run) => [...run.config.match(/.{1,36}(?:[, ]|$)|.{1,36}/g) ?? [], ...(run.speedup_over ? [run.speedup_text] : [])]);
  const y = { stacked: true, ticks: { autoSkip: false } };
  const options = { indexAxis: "y", scales: { x: axis("mean ms a frame", { stacked: true }), y } };
  const title = names.length ? "Mean culling time, by stage" : "Mean culling time";
  const chart = addChart(grid, title, "bar", { labels, datasets }, options);
  chart.canvas.parentNode.style.height = `${Math.max(320, 100 + 18 * runs.length * Math.max(2, ...labels.map((lines) => lines.length)))}px`;
}

function addEfficiency(grid, runs, [figure, counted]) {
  const datasets = runs.map((run, index) => ({
    label: run.false_culls ? `${run.config}, false culls: ${run.false_culls}` : run.config,
    data: [{ x: run.ms_mean, y: run[figure] }],
    borderColor: colour(index),
    backgroundColor: colour(index),
    borderWidth: 3,
    pointStyle: run.false_culls ? "crossRot" : MARKERS[index % MARKERS.length],
    pointRadius: run.false_culls ? 9 : 5,
    pointHoverRadius: 10,
    clip: false,
  }));
  const y = axis(`% of hidden ${counted} culled`, { min: 0, max: 100 });
  const label = ({ dataset, raw }) => `${dataset.label}: ${ms(raw.x)} ms, ${share(raw.y)}%`;
  const marks = runs.some((run) => run.false_culls) ? " (× marks false culls)" : "";
  const title = `Efficiency by ${counted} against mean time${marks}`;
  addChart(grid, title, "scatter", { datasets }, {
    scales: { x: timeAxis(means(runs), "mean ms a frame"), y },
    plugins: { tooltip: { callbacks: { label } } },
  });
}

function addSweep(grid, runs, chosen, sweep, title, figure, y) {
  const isChosen = ([, points]) => points.some(([, index]) => chosen.has(index));
  const few = sweep.lines.length <= data.colours.length;
  const lines = (few ? sweep.lines : sweep.lines.filter(isChosen)).map(([config, points]) => ({ config, points, count: points.length }));
  const pointsOf = (line) => line.points.map(([x, index]) => ({ x, y: runs[index][figure] }));
  const typed = new Map(sweep.ticks.map(([text, place]) => [place, text]));
  const places = [...typed.keys()].sort((a, b) => a - b);
  const x = axis(sweep.key, {
    type: sweep.logarithmic ? "logarithmic" : "linear",
    min: places[0],
    max: places.at(-1),
    afterBuildTicks: (scale) => (scale.ticks = places.map((value) => ({ value }))),
    ticks: { callback: (place) => typed.get(place) },
  });
  addLines(grid, `${title} against ${sweep.key}`, lines, pointsOf, x, y);
}

// A section that draws its charts only once it is opened, so that a page of any size loads at once.
function addSection(title, open, fill) {
  const section = add(main, "details");
  add(add(section, "summary"), "h2", title);
  section.open = open;
  const fillOnce = () => section.open && section.children.length === 1 && fill(add(section, "div"));
  section.ontoggle = fillOnce;
  fillOnce();
}

function addSceneCharts(parent, { sweep, efficiency }, all, chosen) {
  const runs = all.filter((_, index) => chosen.has(index));
  for (const run of runs.filter((each) => each.ms_mean > 2 * each.ms_p50)) {
    const figures = `a median of ${ms(run.ms_p50)} ms but a mean of ${ms(run.ms_mean)}`;
    const few = run.slow_frames_pct === null
      ? "a few long frames take most"
      : `${share(run.slow_frames_pct)}% of its frames take ${share(run.slow_ms_pct)}%`;
    add(parent, "p", `${run.config} has ${figures}: ${few} of its time.`, "note uneven");
  }
  const grid = add(parent, "div", "", "grid");
  if (sweep) {
    addSweep(grid, all, chosen, sweep, "Mean time", "ms_mean", timeAxis(means(all), "mean ms a frame"));
    const y = axis("% of candidates' quads", { min: 0, max: 100 });
    addSweep(grid, all, chosen, sweep, "Quads culled", "quad_cull_pct", y);
  }
  addFrames(grid, runs);
  addDistribution(grid, runs);
  addMeans(grid, runs);
  const scored = runs.filter((run) => run[efficiency[0]] !== null);
  if (scored.length) addEfficiency(grid, scored, efficiency);
}

function addScene(parent, scene) {
  const runs = data.runs.filter((run) => run.scene === scene.name);
  const counts = [...new Set(runs.map((run) => run.count))].join(" or ");
  const help = "Hover for values. Drag across frames to zoom, and double-click to go back.";
  add(parent, "p", `Frames: ${counts}. ${help}`, "note");
  const chosen = new Set(scene.shortlist);
  const picker = chosen.size < runs.length ? add(parent, "details") : null;
  const summary = picker && add(picker, "summary");
  const charts = add(parent, "div");
  const redraw = () => {
    if (summary) summary.textContent = `The charts show ${chosen.size} of ${runs.length} runs. Choose which`;
    for (const canvas of charts.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
    charts.replaceChildren();
    addSceneCharts(charts, scene, runs, chosen);
  };
  const choices = picker && add(picker, "div", "", "choices");
  for (const [index, run] of picker ? runs.entries() : []) {
    const label = add(choices, "label");
    const box = Object.assign(add(label, "input"), { type: "checkbox", checked: chosen.has(index) });
    label.append(` ${run.config}`);
    box.onchange = () => {
      if (!chosen.delete(index)) chosen.add(index);
      redraw();
    };
  }
  redraw();
}

// ---- The ranking ----

function addRankingChart({ entries, named, budget, oneView, x, y }) {
  const points = (label, members, style) => ({ label, data: members, clip: false, ...style });
  const ink = (paint) => ({ borderColor: paint, backgroundColor: paint });
  const isNamed = (entry) => named.includes(entry.config);
  const others = entries.filter((entry) => !isNamed(entry));
  const best = entries.filter((entry) => oneView && entry.trade_off && !entry.lossy).sort((a, b) => a.x - b.x);
  const heights = entries.map((entry) => entry.y ?? 0);
  const limit = budget ? [Math.min(...heights), Math.max(...heights)].map((at) => ({ x: budget, y: at })) : [];
  const datasets = [
    ...entries.filter(isNamed).map((entry) => {
      const index = named.indexOf(entry.config);
      const pointStyle = entry.safe ? MARKERS[index % MARKERS.length] : "crossRot";
      return points(entry.label, [entry], { ...ink(colour(index)), pointStyle, pointRadius: 7, borderWidth: 2 });
    }),
    points("best trade-offs", best, { ...ink("#444"), showLine: true, borderWidth: 1, pointRadius: 2 }),
    points("others", others.filter((entry) => entry.safe && !entry.lossy), ink("#aaa")),
    points("others that may drop chunks", others.filter((entry) => !entry.safe || entry.lossy), { ...ink("#888"), pointStyle: "crossRot" }),
    points(`budget: ${budget} ms`, limit, { ...ink("#b34700"), showLine: true, borderDash: [6, 3], pointStyle: "line", pointRadius: 0 }),
  ].filter((each) => each.data.length);
  const label = ({ dataset, raw }) => (raw.label ? `${raw.label}: ${ms(raw.x)} ms, ${share(raw.y)}%` : dataset.label);
  addChart(add(main, "div", "", "wide"), "", "scatter", { datasets }, {
    scales: { x: { ...timeAxis(entries.map((entry) => entry.x), x), beginAtZero: false }, y: axis(y) },
    plugins: { tooltip: { callbacks: { label } } },
  });
}

function addRanking(ranking) {
  const { entries, budget } = ranking;
  add(main, "h2", "Ranking");
  if (budget && entries[0].fits && entries[0].safe) {
    add(add(main, "p", `The tightest that fits ${budget} ms and drops nothing visible:`), "code", entries[0].spec);
  } else if (budget) {
    add(main, "p", `Nothing that keeps every visible chunk fits ${budget} ms.`);
  }
  addRankingChart(ranking);
  const yes = (value) => (value ? "yes" : "no");
  const columns = [
    ["rank", "rank", String],
    ["config", "config"],
    ["y", ranking.y, share],
    ["ms_mean", "mean ms", ms],
    ["x", ranking.x, ms],
    ["worst_scene", "worst scene"],
    ["fits", "fits", yes],
    ["false_culls", "false culls", whole],
    ["lossy", "lossy", yes],
    ["trade_off", "best trade-off", yes],
  ];
  addTable(main, "ranking", columns.filter(([key]) => entries.some((entry) => entry[key] != null)), entries);
  add(main, "p", "Shares and mean times are averaged over the scenes, and quads drawn outside the frustum count against the share. A best trade-off has no rival that is both quicker and tighter.", "note");
}

// ---- A history ----

const markClass = (mark) => (mark.kind === "break" ? "" : mark.worse ? "worse" : "better");

// Drift is a band, and a step or a break is a line between two commits.
const markPainter = (marks) => ({
  beforeDatasetsDraw({ ctx, chartArea, scales }) {
    ctx.save();
    marks.forEach((mark, index) => {
      const [from, to] = [mark.from, mark.to].map((at) => scales.x.getPixelForValue(at));
      const middle = (from + to) / 2;
      ctx.fillStyle = { worse: "#b34700", better: "#0072b2", "": "#777" }[markClass(mark)];
      ctx.globalAlpha = mark.kind === "drift" ? 0.15 : 0.6;
      const [left, width] = mark.kind === "drift" ? [from, to - from] : [middle - 1, 2];
      ctx.fillRect(left, chartArea.top, width, chartArea.height);
      ctx.globalAlpha = 1;
      ctx.textAlign = "center";
      const text = mark.kind === "break" ? "not comparable" : mark.text;
      if (marks.length <= 6) ctx.fillText(text, middle, chartArea.top - 6 - 13 * (index % 2));
    });
    ctx.restore();
  },
});

function addSeries(parent, { points, marks, scaled }) {
  if (scaled) add(parent, "p", "Times are scaled by the calibration to the machine of the last commit.", "note");
  const grid = add(parent, "div", "", "grid");
  for (const [figure, title] of Object.entries(data.history.figures)) {
    if (!(figure in points[0])) continue;
    const values = points.map((point) => point[figure]);
    const datasets = [{ data: values, borderColor: colour(0), backgroundColor: colour(0), borderWidth: 1.3, spanGaps: true }];
    // An axis that spans a tenth of the values keeps mere noise from looking like a change.
    const known = values.filter((value) => value !== null);
    const y = axis(title, { suggestedMin: 0.95 * Math.min(...known), suggestedMax: 1.05 * Math.max(...known) || 1 });
    const options = {
      scales: { y },
      layout: { padding: { top: 34 } },
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: false } },
    };
    const painter = markPainter(marks.filter((mark) => mark.figure === figure));
    addChart(grid, title, "line", { labels: points.map((point) => point.label), datasets }, options, [painter]);
  }
}

function addHistory({ history, figures }) {
  add(main, "h2", "Steps and drift");
  const rows = history.flatMap(({ scene, config, points, marks }) =>
    marks
      .filter((mark) => mark.kind !== "break")
      .map((mark) => ({ ...mark, scene, config, figure: figures[mark.figure], from: points[mark.from].label, to: points[mark.to].label })),
  );
  rows.sort((a, b) => b.worse - a.worse);
  const columns = [["scene", "scene"], ["config", "config"], ["figure", "figure"], ["text", "change"], ["from", "after"], ["to", "up to"]];
  const decorate = (cell, key, mark) => key === "text" && (cell.append(" "), addVerdict(cell, markClass(mark)));
  if (rows.length) addTable(main, "marks", columns, rows, decorate);
  else add(main, "p", "No step and no drift.");
  const first = history.find((series) => series.marks.some((mark) => mark.worse)) ?? history[0];
  for (const series of history) {
    addSection(`${series.scene}, ${series.config}`, series === first, (parent) => addSeries(parent, series));
  }
}

// ---- The page ----

function addPictures() {
  add(main, "h2", "The worst frames");
  const grid = add(main, "div", "", "grid");
  for (const picture of data.pictures) {
    const figure = add(grid, "figure");
    if (picture.source) Object.assign(add(figure, "img"), { src: picture.source, alt: picture.caption });
    else add(figure, "p", `No picture: ${picture.problem}`);
    add(figure, "figcaption", picture.caption);
  }
}

for (const origin of data.origins) add(main, "p", origin, "note");
data.checks.forEach(addCheck);
if (data.history) addHistory(data.history);
if (data.ranking && (data.ranking.budget || data.scenes.length > 1 || data.runs.length > data.colours.length)) addRanking(data.ranking);
if (data.runs.length) addSummary();
data.scenes.forEach((scene, index) => {
  addSection(scene.name, index === 0 || (data.scenes.length === 2 && data.runs.length <= 2 * data.colours.length), (parent) => addScene(parent, scene));
});
if (data.pictures.length) addPictures();
