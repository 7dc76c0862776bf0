// The section that shows the map's rule: its tests and its tables.

import { byId, counted, html } from "./dom.js";

/** Of a larger table, this many rows and columns are shown. */
const MOST_SHOWN = 40;
const SLOPE_KINDS = {
  formula: "Slopes are in thirds of a degree, rounded.",
  exact: "Slopes are rise over run, with no rounding.",
};

/** `options` are those of `info`, and `rule` is what viewer/facts.py adds. */
export function showRule(options, rule) {
  const sentences = [
    rule.slopes && "A top blocks if its slope is greater than that of the higher end.",
    typeof rule.slopes === "string" && SLOPE_KINDS[rule.slopes],
    options.overtop && "A top above both ends blocks.",
    rule.close_range && `Up to range ${rule.close_range}, any obstacle or crest blocks.`,
    rule.corners && "A hex touched at a corner is on the line.",
    options.hexside === "both" ? "Along a hexside, both hexes must block." : "Along a hexside, either hex blocks.",
    options.hindrance_limit &&
      `${options.hindrance_limit} points of hindrance block, ${options.hindrance_total === "max" ? "in any one hex" : "in all"}.`,
  ];
  const tests = rule.tests.flatMap(({ name, text }) => [html("dt", {}, name), html("dd", {}, html("code", {}, text))]);
  const terms =
    "A top blocks if any test holds. From the lower end, rise and run lead to the top, and climb and range to the higher end.";
  byId("rule-name").textContent = options.name;
  byId("rule-parts").replaceChildren(
    ...(tests.length ? [html("dl", {}, ...tests), html("p", { className: "quiet" }, terms)] : []),
    html("p", { className: "quiet" }, sentences.filter(Boolean).join(" ")),
    ...(Array.isArray(rule.slopes) ? [table("Slopes: rise down, run across", rule.slopes)] : []),
    ...rule.tables.map(({ name, rows, indices }) =>
      indices === 1 ? table(name, [rows.flat()], false) : table(`${name}(row, column)`, rows),
    ),
  );
}

function table(title, rows, numbersRows = true) {
  const cut = rows.length > MOST_SHOWN || rows[0].length > MOST_SHOWN;
  const shown = rows.slice(0, MOST_SHOWN).map((row) => row.slice(0, MOST_SHOWN));
  const line = (head, tag, cells) =>
    html("tr", {}, html("th", {}, head), ...cells.map((cell) => html(tag, {}, cell)));
  const size = cut ? `, the start of ${counted(rows.length)} by ${counted(rows[0].length)}` : "";
  const grid = html(
    "table",
    {},
    html("caption", {}, title + size),
    line("", "th", shown[0].map((_, i) => i + 1)),
    ...shown.map((row, i) => line(numbersRows ? i + 1 : "", "td", row)),
  );
  return html("div", { className: "chart", tabIndex: 0 }, grid);
}
