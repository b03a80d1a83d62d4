// The menu of asteroids, and the form that creates one or changes its rules.

import { go } from "../common/address.js";
import { button, byId, field, write } from "../common/dom.js";
import { PlotFields, readOptional } from "../common/numbers.js";
import { covers } from "../common/rect.js";
import { invalid } from "../common/rejection.js";
import { allPages, ask } from "./access.js";
import { attemptChange, openForm, sendWithRetries } from "./changes.js";
import { WORLD } from "./claim.js";
import { current, status } from "./state.js";

const menu = byId("claims-asteroid", HTMLSelectElement);

async function fetchNames() {
  /** @type {AsteroidPage[]} */
  const pages = await allPages("asteroids", {});
  return pages.flatMap(({ asteroids }) => asteroids.map(({ name }) => name));
}

/** @param {string[]} names */
function offer(names) {
  const known = new Set([...menu.options].map(({ value }) => value));
  for (const name of names) {
    if (!known.has(name)) menu.add(new Option(name));
  }
}

/** If this fails, the menu keeps what it has, and the map tells of the lost connection. */
const refresh = () => fetchNames().then(offer, () => undefined);

/** @param {string} name */
export function selectAsteroid(name) {
  offer([name]);
  menu.value = name;
  refresh();
}

// Choosing an asteroid only changes the address, which the tab follows.
menu.onchange = () => go("claims", menu.value);
menu.onpointerenter = menu.onfocus = refresh;

const boundsFields = new PlotFields("asteroid");
boundsFields.inputs.forEach((each, i) => (each.placeholder = i < 2 ? "0" : "endless"));
/** @param {string} name */
const input = (name) => field(`asteroid-${name}`);

/**
 * @param {string} name
 * @param {Rules} rules
 */
function open(name, rules) {
  write("asteroid-title", name ? `The rules of ${name}` : "New asteroid");
  write("asteroid-save", name ? "Save the rules" : "Create");
  Object.assign(input("name"), { value: name, disabled: name !== "" });
  boundsFields.fill(rules.bounds);
  input("side").value = String(rules.max_side ?? "");
  input("quota").value = String(rules.max_claims_per_owner ?? "");
  input("hold").value = String(rules.hold_seconds ?? "");
  input("opens").value = toLocalInput(rules.opens_at);
  input("closes").value = toLocalInput(rules.closes_at);
  input("overlaps").checked = rules.allow_overlaps;
  input("admin-only").checked = rules.admin_only ?? false;
  const [shown, patch] = [readRules(), {}];
  openForm("asteroid-dialog", (close) => attemptChange("Saving", { asteroid: name || current.name }, async () => {
    const edited = readRules();
    if (edited.opens_at && edited.closes_at && edited.closes_at <= edited.opens_at) throw invalid("An asteroid must open before it closes.");
    if (!name) return create(input("name").value.toLowerCase(), edited);
    await amend(name, addEdits(patch, shown, edited));
    close();
  }));
}

/**
 * A time as a datetime-local field has it: in the reader's zone, to the second.
 * @param {string | undefined} time
 */
function toLocalInput(time) {
  if (!time) return "";
  const date = new Date(time);
  return new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 19);
}

/** @returns {Rules} */
function readRules() {
  const [opens, closes] = [input("opens"), input("closes")].map(({ value }) => (value ? new Date(value).toISOString() : undefined));
  return {
    bounds: readBounds(),
    opens_at: opens,
    closes_at: closes,
    max_side: readOptional(input("side")),
    max_claims_per_owner: readOptional(input("quota")),
    hold_seconds: readOptional(input("hold")),
    allow_overlaps: input("overlaps").checked,
    admin_only: input("admin-only").checked || undefined,
  };
}

function readBounds() {
  const [x = 0, y = 0, width, height] = boundsFields.inputs.map(readOptional);
  if (!x && !y && !width && !height) return undefined;
  if (!width || !height) throw invalid("Give the land both a width and a height. For endless land, empty x and y too.");
  if (!covers(WORLD, { x, y, width, height })) throw invalid("The land must end within 1,000,000,000 squares of 0.");
  return { x, y, width, height };
}

/**
 * @param {string} name
 * @param {Rules} body
 */
async function create(name, body) {
  const find = async () => (await fetchNames()).find((other) => other === name);
  const visit = () => {
    status.clear();
    go("claims", name);
  };
  // The PUT would replace its rules.
  if (await find()) return status.say(`There is already an asteroid called ${name}.`, { rejected: true, offers: { "Go to it": visit } });
  await sendWithRetries(`the creation of ${name}`, (signal) => ask("PUT", `asteroids/${name}`, { body, signal }), find);
  visit();
  status.say(`Created ${name}.`);
}

/** @type {(key: string, a: unknown, b: unknown) => boolean} */
const sameRule = (key, a, b) => (key.endsWith("_at") && a && b ? Date.parse(`${a}`) === Date.parse(`${b}`) : JSON.stringify(a || 0) === JSON.stringify(b || 0));

/**
 * Only edited rules are sent, so that another admin's change to the others is kept. A rule stays in the patch even if it is
 * edited back, since an earlier save may have changed it.
 * @param {Record<string, unknown>} patch
 * @param {Rules} shown
 * @param {Rules} edited
 */
function addEdits(patch, shown, edited) {
  for (const key of /** @type {(keyof Rules)[]} */ (Object.keys(edited))) {
    if (key in patch || !sameRule(key, edited[key], shown[key])) patch[key] = edited[key] ?? null;
  }
  return patch;
}

/**
 * @param {string} name
 * @param {object} body
 */
async function amend(name, body) {
  if (Object.keys(body).length === 0) return status.say("No rule was changed.");
  await sendWithRetries(`the change of ${name}'s rules`, (signal) => ask("PATCH", `asteroids/${name}`, { body, signal }), async (signal) => {
    const rules = await ask("GET", `asteroids/${name}`, { signal });
    if (Object.entries(body).every(([key, value]) => sameRule(key, value, rules[key]))) return rules;
    throw invalid("A retry could undo another admin's edit.");
  });
  status.say(`Saved the rules of ${name}. They bind later stakes only.`);
}

button("asteroid-new").onclick = () => open("", { bounds: { x: 0, y: 0, width: 100, height: 100 }, allow_overlaps: false });
button("asteroid-edit").onclick = () => status.attempt("Fetching the rules", async () => {
  /** @type {Asteroid} */
  const asteroid = await ask("GET", `asteroids/${current.name}`);
  if (asteroid.name === current.name && current.poller) open(asteroid.name, asteroid);
});
