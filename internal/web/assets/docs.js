// Starts Swagger UI.

const LISTEN_MS = 1000;
const ENOUGH_CHARACTERS = 20_000;

/**
 * Swagger UI shows a response once it ends, and the feed never does. So this hangs up after its first events.
 * @param {string} url
 * @param {RequestInit} init
 */
async function sampleFeed(url, init) {
  const response = await fetch(url, init);
  if (!response.ok || !response.body) return response;

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const deadline = setTimeout(() => reader.cancel(), LISTEN_MS);
  let text = "";
  while (text.length < ENOUGH_CHARACTERS) {
    const { value, done } = await reader.read();
    if (done) break;
    text += value;
  }
  clearTimeout(deadline);
  await reader.cancel();

  const whole = text.slice(0, text.lastIndexOf("\n\n", ENOUGH_CHARACTERS) + 2);
  const sample = new Response(`${whole}: this page hung up here; curl -N follows the feed for good\n`, response);
  return Object.defineProperty(sample, "url", { value: response.url });
}

/**
 * Keeps the open operation in the address, as #/TAG/OPERATION. Swagger UI's own deep links add to the history at each click.
 * @type {SwaggerPlugin}
 */
const operationInAddress = {
  statePlugins: {
    layout: {
      wrapActions: {
        show: (show) => (key, shown) => {
          const [kind, ...path] = Array.isArray(key) ? key : [];
          if (kind === "operations") history.replaceState(null, "", shown ? `#/${path.join("/")}` : location.pathname);
          return show(key, shown);
        },
      },
    },
  },
};

function openLinkedOperation() {
  const [, tag, operation] = location.hash.split("/");
  if (!operation) return;
  swagger.layoutActions.show(["operations", tag, operation], true);
  const scroll = new MutationObserver(() => {
    const block = document.getElementById(`operations-${tag}-${operation}`);
    block?.scrollIntoView();
    if (block) scroll.disconnect();
  });
  scroll.observe(document.body, { childList: true, subtree: true });
}

const swagger = SwaggerUIBundle({
  url: "openapi.yaml",
  dom_id: "#docs",
  plugins: [operationInAddress],
  onComplete: openLinkedOperation,
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
  syntaxHighlight: false, // It freezes the page on a long response, such as a large tiling.
  requestInterceptor(request) {
    if (new URL(request.url, location.href).pathname.endsWith("/claims/events")) request.userFetch = sampleFeed;
    return request;
  },
});
