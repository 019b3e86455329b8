import { date, moment } from "../format.js";
import { useEvent, useWidth } from "../hooks.js";
import { html, useLayoutEffect, useRef, useState } from "../ui.js";
import uPlot from "../vendor/uplot/uPlot.esm.js";
import { Dot } from "./basics.js";

const DARK = matchMedia("(prefers-color-scheme: dark)");
const DAY = 86400;
const WHOLE_STEPS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power)).flat();

/** Lines over time, or stacked bars. Each of `series` has a label, a tone, and a value for each of `times`. */
export function Chart({ label, times, series, format, bars = false, height = 170 }) {
  const [box, plot] = [useRef(), useRef()];
  const width = useWidth(box);
  const [theme, setTheme] = useState(0);
  const [pointed, setPointed] = useState(null);
  useEvent(window, "themed", () => setTheme(theme + 1));
  useEvent(DARK, "change", () => setTheme(theme + 1));
  // The tallest bar is drawn first, and each lower one over it.
  const drawn = bars ? stacked(series).reverse() : series;
  const data = [times, ...drawn.map(({ values }) => values)];
  useLayoutEffect(() => {
    if (!width) return;
    const chart = (plot.current = new uPlot(
      { width, height, ...options(box.current, drawn, format, bars, setPointed) },
      data,
      box.current,
    ));
    return () => chart.destroy();
  }, [width, theme, series.map((each) => each.label).join()]);
  useLayoutEffect(() => plot.current?.setData(data), [JSON.stringify(data)]);
  const at = times[pointed];
  return html`<figure class="chart">
    <div ref=${box} role="img" aria-label=${label} style=${{ height: `${height}px` }} />
    <figcaption class="legend">
      ${series.map((each) =>
        html`<${Dot} tone=${each.tone}>${each.label} ${at && html`<b>${format(each.values[pointed])}</b>`}<//>`)}
      ${at && html`<span class="faint">${moment(at)}</span>`}
    </figcaption>
  </figure>`;
}

function stacked(series) {
  let below = [];
  return series.map((each) => ({
    ...each,
    values: (below = each.values.map((value, at) => value + (below[at] ?? 0))),
  }));
}

function options(element, series, format, bars, onPoint) {
  const axis = { stroke: colour(element, "muted"), font: "11px system-ui", ticks: { show: false } };
  // Room for half a bar, or for an axis on either side of a lone reading.
  const margin = (times) => (times.length === 1 ? 30 : bars ? (times[1] - times[0]) / 2 : 0);
  return {
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: !bars && undefined } },
    padding: [8, 26, 0, 0],
    hooks: { setCursor: [(chart) => onPoint(chart.cursor.idx)] },
    scales: {
      x: { range: ({ data: [times] }) => [times[0] - margin(times), times.at(-1) + margin(times)] },
      y: { range: (_, __, max) => [0, (max || 1) * 1.1] },
    },
    axes: [
      { ...axis, size: 24, space: 90, grid: { show: false }, values: (_, ticks) => ticks.map(ticks[1] - ticks[0] > DAY / 2 ? date : moment) },
      {
        ...axis,
        size: 54,
        incrs: bars ? WHOLE_STEPS : undefined,
        grid: { stroke: colour(element, "line"), width: 1 },
        values: (_, ticks) => ticks.map(format),
      },
    ],
    series: [
      {},
      ...series.map(({ tone }) =>
        bars
          ? {
              fill: colour(element, tone),
              width: 0,
              points: { show: false },
              paths: uPlot.paths.bars({ size: [0.75, 28] }),
            }
          : { stroke: colour(element, tone), width: 1.5, spanGaps: true, points: { size: 4, space: 20 } },
      ),
    ],
  };
}

/** A canvas cannot read the style sheet's variables. */
function colour(element, name) {
  element.style.color = `var(--${name})`;
  return getComputedStyle(element).color;
}
