// The controls that say who the user is: the token, and the name in which land is staked.

/** @import { Bearer } from "./access.js" */
import { ignoring, send, serverTime } from "../common/api.js";
import { button, dialog, field, onSubmit, submitted, write } from "../common/dom.js";
import { Rejection, invalid } from "../common/rejection.js";
import { Status } from "../common/status.js";
import { Stored } from "../common/storage.js";
import { named } from "../common/words.js";
import { access, setBearer, validBearer } from "./access.js";
import { status as tabStatus } from "./state.js";

const storedToken = new Stored("sessionStorage", "token");
const storedOwner = new Stored("localStorage", "owner");
const ownerField = field("claims-owner");
const status = new Status("token-status");

/** @type {Promise<string | undefined> | undefined} Two stakes in a row share one dialog. */
let asking;

/**
 * Reads a JWT without verifying it, which only the server can do.
 * @param {string} token
 * @returns {Bearer | undefined}
 */
function decode(token) {
  const [, payload] = /^[\w-]+\.([\w-]+)\.[\w-]+$/.exec(token) ?? [];
  try {
    const bytes = Uint8Array.from(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    const { sub, exp } = JSON.parse(new TextDecoder().decode(bytes));
    return { token, owner: sub, expires: 1000 * exp };
  } catch {
    return undefined;
  }
}

/** @param {Bearer} bearer */
const hasExpired = ({ expires }) => expires <= serverTime();

/** A server that checks no tokens treats everybody as an admin. */
export const isOpenServer = () => access.admin && !validBearer();

export function showToken() {
  ownerField.readOnly = access.admin === false;
  write("token-enter", label());
  button("token-enter").classList.toggle("rejected", access.bearer?.rejected ?? false);
}

function label() {
  const { bearer, admin } = access;
  if (!bearer) return "Token…";
  if (bearer.rejected) return hasExpired(bearer) ? "Token expired" : "Token rejected";
  return admin === undefined ? "Token unchecked" : `${admin ? "Admin" : "Token"}: ${named(bearer.owner)}`;
}

/** Says what is wrong with the token, and offers to take another. */
export function sayTokenNeeded() {
  const { bearer } = access;
  let text = "This server wants a token for that.";
  if (bearer) text = hasExpired(bearer) ? "Your token has expired." : "The server does not accept your token.";
  tabStatus.say(text, { rejected: true, offers: { "Enter a token…": askForToken }, stillTrue: () => access.bearer === bearer });
}

function askForToken() {
  field("token-text").value = "";
  button("token-forget").disabled = !access.bearer;
  status.clear();
  dialog("token-dialog").showModal();
}

/** @param {string} token */
async function verify(token) {
  const bearer = decode(token);
  if (!bearer) throw invalid("That is not a token. A token is three runs of letters and digits, with dots between them.");
  if (await send("GET", "asteroids/default", { token }).catch(ignoring("unauthenticated"))) return bearer;
  if (isOpenServer()) throw invalid("This server needs no token: everyone is an admin.");
  throw invalid(hasExpired(bearer) ? "That token has expired." : "The server does not accept that token.");
}

/** @param {Bearer | undefined} bearer */
function useToken(bearer) {
  setBearer(bearer);
  storedToken.write(bearer?.token ?? "");
  ownerField.value = bearer?.owner ?? storedOwner.read();
  dialog("token-dialog").close();
}

/** The name in the field Owner, as the server will spell it. Only an admin may choose one. */
const typedOwner = () => (access.admin !== false && ownerField.value.trim().normalize()) || undefined;

/** The user's own name. An admin with a token may stake under other names too. */
export const ownName = () => validBearer()?.owner ?? typedOwner();

/** Browser tabs share the stored name but not the token, so a name that is used with a token is not stored. */
function storeOwner() {
  if (!access.bearer) storedOwner.write(ownerField.value);
}

/** The name to stake in. It is undefined if the user cancels the dialog that asks for one. */
export async function requireOwner() {
  return typedOwner() ?? access.bearer?.owner ?? (asking ??= askForOwner().finally(() => (asking = undefined)));
}

async function askForOwner() {
  if (access.admin === false) throw new Rejection({ code: "unauthenticated" });
  if (await submitted("owner-dialog")) ownerField.value = field("owner-name").value.trim();
  storeOwner();
  return typedOwner();
}

useToken(decode(storedToken.read()));
ownerField.oninput = storeOwner;
button("token-enter").onclick = askForToken;
button("token-forget").onclick = () => useToken(undefined);
onSubmit("token-form", () => status.attempt("Checking the token", async () => {
  useToken(await verify(field("token-text").value.trim().replace(/^(Authorization:\s*)?Bearer\s+/i, "")));
}));
