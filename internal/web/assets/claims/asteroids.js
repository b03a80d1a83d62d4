// The menu of asteroids, and the form that creates one or changes its rules.

import { go } from "../common/address.js";
import { ask, send } from "../common/api.js";
import { button, byId, dialog, field, onSubmit, write } from "../common/dom.js";
import { PlotFields, readOptional } from "../common/numbers.js";
import { covers } from "../common/rect.js";
import { Refusal, invalid } from "../common/refusal.js";
import { Status } from "../common/status.js";
import { WORLD } from "./claim.js";
import { bearer, sayTokenNeeded } from "./identity.js";
import { current, status as tabStatus } from "./state.js";

const menu = byId("claims-asteroid", HTMLSelectElement);

async function fetchNames() {
  const names = [];
  /** @type {string | undefined} */
  let cursor;
  do {
    /** @type {AsteroidPage} */
    const page = await ask("GET", "asteroids", { query: { limit: 1000, cursor } });
    names.push(...page.asteroids.map(({ name }) => name));
    cursor = page.next_cursor;
  } while (cursor);
  return names;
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

const box = dialog("asteroid-dialog");
const status = new Status("asteroid-status");
const boundsFields = new PlotFields("asteroid");
/** @param {string} name */
const input = (name) => field(`asteroid-${name}`);

/** @type {Rules | undefined} The rules as the form first showed them, or undefined if it is for a new asteroid. */
let before;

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
  before = name ? readRules() : undefined;
  status.clear();
  box.showModal();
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
  const [x = 0, y = 0, width, height] = ["x", "y", "width", "height"].map((part) => readOptional(input(part)));
  if (!x && !y && !width && !height) return undefined;
  if (!width || !height) throw invalid("Give the land both a width and a height. For endless land, empty x and y too.");
  if (!covers(WORLD, { x, y, width, height })) throw invalid("The land must end within 1,000,000,000 squares of 0.");
  return { x, y, width, height };
}

/** @param {Rules} rules */
async function create(rules) {
  const name = input("name").value.toLowerCase();
  // The PUT would replace its rules.
  if ((await fetchNames()).includes(name)) throw invalid(`There is already an asteroid called ${name}.`);
  await send("PUT", `asteroids/${name}`, { body: rules, token: bearer()?.token });
  go("claims", name);
  tabStatus.say(`Created ${name}.`);
}

/**
 * Sends only the rules that were edited, so that another admin's change to the others is kept.
 * @param {Rules} old
 * @param {Rules} rules
 */
async function amend(old, rules) {
  const name = input("name").value;
  const keys = /** @type {(keyof Rules)[]} */ (Object.keys(rules));
  const edited = keys.filter((key) => JSON.stringify(rules[key]) !== JSON.stringify(old[key]));
  if (edited.length > 0) {
    await send("PATCH", `asteroids/${name}`, { body: Object.fromEntries(edited.map((key) => [key, rules[key] ?? null])), token: bearer()?.token });
  }
  box.close();
  current.poller?.refreshSoon();
  tabStatus.say(edited.length > 0 ? `Saved the rules of ${name}. They bind later stakes only.` : "No rule was changed.");
}

async function save() {
  const rules = readRules();
  if (rules.opens_at && rules.closes_at && rules.closes_at <= rules.opens_at) throw invalid("An asteroid must open before it closes.");
  try {
    await (before ? amend(before, rules) : create(rules));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.inDoubt) throw new Refusal(error.problem, `${error.message} The rules may have been saved all the same.`);
    if (error.code !== "unauthenticated") throw error;
    sayTokenNeeded(status);
  }
}

button("asteroid-new").onclick = () => open("", { bounds: { x: 0, y: 0, width: 100, height: 100 }, allow_overlaps: false });
button("asteroid-edit").onclick = () => tabStatus.attempt("Fetching the rules", async () => {
  /** @type {Asteroid} */
  const asteroid = await ask("GET", `asteroids/${current.name}`);
  if (asteroid.name === current.name && current.poller) open(asteroid.name, asteroid);
});
onSubmit("asteroid-form", () => status.attempt("Saving", save));
