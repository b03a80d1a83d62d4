// Who the user is: the bearer token that goes with changes, and the name in which land is staked.

import { send, serverTime } from "../common/api.js";
import { button, dialog, field, onSubmit, submitted, write } from "../common/dom.js";
import { Refusal, invalid } from "../common/refusal.js";
import { Status } from "../common/status.js";
import { Stored } from "../common/storage.js";
import { named } from "../common/words.js";

/**
 * @typedef {"admin" | "owner" | "refused"} Role What the server makes of a token, or of none.
 * @typedef {{token: string, owner: string, expires: number, role?: Role}} Bearer
 */

const storedToken = new Stored("sessionStorage", "token");
const storedOwner = new Stored("localStorage", "owner");
const ownerField = field("claims-owner");
const status = new Status("token-status");

let inUse = decode(storedToken.read());
/** @type {Promise<string | undefined> | undefined} Two stakes in a row wait for the same answer. */
let asking;

export const bearer = () => inUse;

/**
 * Reads what a JWT says of itself, which only the server can confirm.
 * @param {string} token
 * @returns {Bearer | undefined}
 */
function decode(token) {
  const [, payload] = /^[\w-]+\.([\w-]+)\.[\w-]+$/.exec(token) ?? [];
  try {
    const bytes = Uint8Array.from(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    const { sub, exp } = JSON.parse(new TextDecoder().decode(bytes));
    return { token, owner: sub.trim().normalize(), expires: 1000 * exp };
  } catch {
    return undefined;
  }
}

/**
 * Asks with an empty batch, which changes nothing, and which only an admin may send.
 * @param {string} [token]
 * @returns {Promise<Role>}
 */
async function roleOf(token) {
  try {
    await send("POST", "claims/batch", { body: { claims: [] }, token });
    return "admin";
  } catch (error) {
    if (error instanceof Refusal && error.code === "forbidden") return "owner";
    if (error instanceof Refusal && error.code === "unauthenticated") return "refused";
    throw error;
  }
}

/** Has the server judge a token that was kept over a reload. If it cannot yet, the token stays unchecked. */
export async function checkStoredToken() {
  const kept = inUse;
  if (kept && !kept.role) kept.role = await roleOf(kept.token).catch(() => undefined);
}

/** @param {Bearer} bearer */
const hasExpired = ({ expires }) => expires <= serverTime();

export function showToken() {
  ownerField.readOnly = inUse?.role === "owner";
  write("token-enter", label());
  button("token-enter").classList.toggle("refused", inUse !== undefined && (hasExpired(inUse) || inUse.role === "refused"));
}

function label() {
  if (!inUse) return "Token…";
  if (hasExpired(inUse)) return "Token expired";
  const owner = named(inUse.owner);
  return { admin: `Admin: ${owner}`, owner: `Token: ${owner}`, refused: "Token refused", unknown: "Token unchecked" }[inUse.role ?? "unknown"];
}

/**
 * Says why the server took a change for unsigned, and offers to take a token.
 * @param {Status} line
 */
export function sayTokenNeeded(line) {
  const sent = inUse;
  let text = "This server wants a token for that.";
  if (sent) {
    sent.role = "refused";
    text = hasExpired(sent) ? "Your token has expired." : "The server does not accept your token.";
  }
  line.say(text, { refused: true, offers: { "Enter a token…": askForToken }, stillTrue: () => inUse === sent });
}

function askForToken() {
  field("token-text").value = "";
  button("token-forget").disabled = !inUse;
  status.clear();
  dialog("token-dialog").showModal();
}

/** @param {string} token */
async function verify(token) {
  const next = decode(token);
  if (!next) throw invalid("That is not a token. A token is three runs of letters and digits, with dots between them.");
  const [role, withNone] = await Promise.all([roleOf(token), roleOf()]);
  if (withNone === "admin") throw invalid("This server needs no token: everybody may do everything.");
  if (role === "refused") throw invalid(hasExpired(next) ? "That token has expired." : "The server does not accept that token.");
  return { ...next, role };
}

/** @param {Bearer | undefined} next */
function useToken(next) {
  inUse = next;
  storedToken.write(next?.token ?? "");
  ownerField.value = next?.owner ?? storedOwner.read();
  showToken();
  dialog("token-dialog").close();
}

/** The name as the server will spell it, if there is one. Only an admin may use another than the token's. */
export function owner() {
  if (inUse && inUse.role !== "admin") return inUse.owner;
  return ownerField.value.trim().normalize() || inUse?.owner;
}

/** The browser's tabs share the stored name, but not a token. So a name that is used with a token is not stored. */
function storeOwner() {
  if (!inUse) storedOwner.write(ownerField.value);
}

/** Returns undefined if the user will not say. */
export async function requireOwner() {
  return owner() ?? (asking ??= askForOwner().finally(() => (asking = undefined)));
}

async function askForOwner() {
  // Where a token is needed, it gives the name.
  if ((await roleOf()) === "refused") throw new Refusal({ code: "unauthenticated" });
  if (await submitted("owner-dialog")) ownerField.value = field("owner-name").value.trim();
  storeOwner();
  return owner();
}

ownerField.value = inUse?.owner ?? storedOwner.read();
ownerField.oninput = storeOwner;
button("token-enter").onclick = askForToken;
button("token-forget").onclick = () => useToken(undefined);
onSubmit("token-form", () => status.attempt("Checking the token", async () => {
  useToken(await verify(field("token-text").value.trim().replace(/^(Authorization:\s*)?Bearer\s+/i, "")));
}));
