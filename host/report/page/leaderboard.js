// Narrows the leaderboard to the chosen workloads, engines and metric, and keeps the choice in the
// address. cepbench has worked out every pair's ratio in every scenario; this only averages those
// of the chosen scenarios, as analysis/league.rs does. Text is only ever read and set as text.

/**
 * One engine over another in one scenario: their places in the form, the logarithm of the ratio,
 * its variance and its term of the Welch-Satterthwaite equation, and whether the values are exact.
 * The variance and the term are null where there was only one run.
 * @typedef {[number, number, number, number | null, number | null, boolean]} Pair
 */
/** @typedef {{ passed: number[], wrong: number[], pairs: Pair[] }} Scenario */
/** @typedef {{ scenarios: number, value: number, interval: [number, number] | null, isExact: boolean }} Ratio */
/** @typedef {{ engine: number, passed: number, wasWrong: boolean }} Team */

const form = /** @type {HTMLFormElement} */ (document.getElementById("chooser"));
const metricMenu = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
/** @type {number[]} How far a 95% interval reaches, at 1 degree of freedom and then at each step. */
const reaches = JSON.parse(form.dataset.reaches ?? "[]");
const freedomStep = Number(form.dataset.freedomStep);
const sameWithin = Number(form.dataset.sameWithin);
const KINDS = ["workload", "engine"];

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {string} kind
 * @returns {HTMLInputElement[]}
 */
function boxes(kind) {
  return /** @type {HTMLInputElement[]} */ (all(form, `input[name=${kind}]`));
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  for (const kind of KINDS) {
    for (const box of boxes(kind)) {
      box.checked = !query.has(kind) || query.getAll(kind).includes(box.value);
    }
  }
  metricMenu.value = query.get("metric") ?? "";
  metricMenu.selectedIndex = Math.max(metricMenu.selectedIndex, 0);
}

function writeAddress() {
  const query = new URLSearchParams();
  if (metricMenu.selectedIndex > 0) {
    query.set("metric", metricMenu.value);
  }
  for (const kind of KINDS) {
    const chosen = boxes(kind).filter((box) => box.checked);
    if (chosen.length === 0) {
      query.set(kind, "");
    } else if (chosen.length < boxes(kind).length) {
      chosen.forEach((box) => query.append(kind, box.value));
    }
  }
  const address = new URL(location.href);
  address.search = query.toString();
  address.hash = "";
  history.replaceState(null, "", address);
}

/**
 * @param {number} freedom
 * @returns {number}
 */
function reach(freedom) {
  const at = Math.min(Math.max(Math.log(freedom) / Math.log(freedomStep), 0), reaches.length - 1);
  const [below, above] = [reaches[Math.floor(at)], reaches[Math.ceil(at)]];
  return below * (above / below) ** (at % 1);
}

/**
 * The geometric mean of one engine's ratios to another, on the scenarios that both pass.
 * @param {Scenario[]} scenarios
 * @param {number} own
 * @param {number} rival
 * @returns {Ratio}
 */
function ratio(scenarios, own, rival) {
  const [first, second] = own < rival ? [own, rival] : [rival, own];
  const pairs = scenarios.flatMap((each) => each.pairs.filter(([a, b]) => a === first && b === second));
  let [log, variance, welchTerm] = [0, 0, 0];
  for (const pair of pairs) {
    log += (own < rival ? pair[2] : -pair[2]) / pairs.length;
    variance += (pair[3] ?? NaN) / pairs.length ** 2;
    welchTerm += (pair[4] ?? NaN) / pairs.length ** 4;
  }
  const spread = variance < 1e-30 ? 0 : reach(variance ** 2 / welchTerm) * Math.sqrt(variance);
  return {
    scenarios: pairs.length,
    value: Math.exp(log),
    interval: Number.isNaN(spread) ? null : [Math.exp(log - spread), Math.exp(log + spread)],
    isExact: pairs.every((pair) => pair[5]),
  };
}

/**
 * @param {Ratio} ratio
 * @param {DOMStringMap} words The metric's word for a ratio that is surely above 1, and below it.
 * @returns {string}
 */
function verdict({ interval }, words) {
  if (interval && interval[0] >= 1 / sameWithin && interval[1] <= sameWithin) {
    return "same";
  }
  if (!interval || (interval[0] <= 1 && interval[1] >= 1)) {
    return "unsure";
  }
  return (interval[0] > 1 ? words.above : words.below) ?? "";
}

/**
 * @param {Ratio} ratio
 * @returns {string}
 */
function factor({ value, interval, isExact }) {
  /** @param {number} number */
  const digits = (number) => number.toFixed(Math.min(Math.max(2 - Math.floor(Math.log10(number * 1.0005)), 0), 6));
  const bounds = interval && !isExact ? ` (${digits(interval[0])} to ${digits(interval[1])})` : "";
  return `${digits(value)}x${bounds}`;
}

/**
 * Fills the overall table of one metric anew. Its rows stay, one for each engine.
 * @param {HTMLElement} overall
 * @param {Scenario[]} scenarios
 * @param {number[]} engines
 */
function fillOverall(overall, scenarios, engines) {
  /** @type {Team[]} */
  const teams = engines.map((engine) => ({
    engine,
    passed: scenarios.filter((each) => each.passed.includes(engine)).length,
    wasWrong: scenarios.some((each) => each.wrong.includes(engine)),
  }));
  /** @type {(own: Team, rival: Team) => number} Below 1 where the first is the better. */
  const cost = (own, rival) => {
    const { scenarios: shared, value } = ratio(scenarios, own.engine, rival.engine);
    const isHigherBetter = overall.dataset.better === "higher";
    return shared === 0 ? Number.MAX_VALUE : isHigherBetter ? 1 / value : value;
  };
  /** @type {(own: Team, rival: Team) => boolean} */
  const leads = (own, rival) => {
    if (own.passed === 0 || rival.passed === 0) {
      return own.passed > 0;
    }
    if (own.wasWrong !== rival.wasWrong) {
      return rival.wasWrong;
    }
    return own.passed === rival.passed ? cost(own, rival) < 1 : own.passed > rival.passed;
  };
  if (teams.length === 0) {
    return;
  }
  const leader = teams.reduce((best, team) => (leads(team, best) ? team : best));
  /** @param {Team} team */
  const tier = (team) => (team === leader ? 0 : team.passed === scenarios.length ? 1 : 2);
  teams.sort((a, b) => tier(a) - tier(b) || cost(a, leader) - cost(b, leader));

  for (const team of teams) {
    const row = /** @type {HTMLTableRowElement} */ (overall.querySelector(`tr[data-engine="${team.engine}"]`));
    const own = ratio(scenarios, team.engine, leader.engine);
    let texts = ["-", "-", "-"];
    if (team === leader && team.passed > 0) {
      texts = ["1.00x", "-", "leader"];
    } else if (own.scenarios > 0) {
      texts = [factor(own), `${own.scenarios} of ${scenarios.length}`, verdict(own, overall.dataset)];
    }
    [`${team.passed} of ${scenarios.length}`, ...texts].forEach((text, place) => {
      const cell = row.cells[place + 1];
      cell.textContent = text;
      cell.dataset.heading = all(overall, "th")[place + 1].textContent ?? "";
      delete cell.dataset.part;
      if (text === "-" || place === 1) {
        cell.dataset.part = text === "-" ? "none" : "figure";
      }
    });
    row.parentElement?.append(row);
  }
}

function narrow() {
  const [workloads, engines] = KINDS.map((kind) => boxes(kind).map((box) => box.checked));
  for (const count of all(form, "[data-count]")) {
    const kind = boxes(count.dataset.count ?? "");
    count.textContent = `${kind.filter((box) => box.checked).length} of ${kind.length}`;
  }
  for (const row of all(document, "[data-engine]")) {
    row.hidden = !engines[Number(row.dataset.engine)];
  }
  for (const fold of all(document, "[data-metric]")) {
    fold.hidden = fold.dataset.metric !== metricMenu.value;
    fold.classList.add("chosen");
    fold.setAttribute("open", "");
  }

  const ofMetric = `[data-metric="${metricMenu.value}"]`;
  /** @type {Scenario[]} */
  const scenarios = [];
  for (const board of all(document, "[data-workload]")) {
    board.hidden = !workloads[Number(board.dataset.workload)];
    if (!board.hidden) {
      scenarios.push(JSON.parse(all(board, ofMetric)[0].dataset.scenario ?? ""));
    }
  }
  const chosen = [...engines.keys()].filter((engine) => engines[engine]);
  fillOverall(all(document, `#overall ${ofMetric}`)[0], scenarios, chosen);
}

form.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) {
    for (const box of boxes(target.value)) {
      box.checked = target.name === "all";
    }
    form.dispatchEvent(new Event("change"));
  }
});
form.addEventListener("change", () => {
  writeAddress();
  narrow();
});
form.hidden = false;
readAddress();
narrow();
// Narrowing has moved what a link pointed at.
document.getElementById(location.hash.slice(1))?.scrollIntoView();

export {};
