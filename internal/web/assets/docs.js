// Starts Swagger UI.

const LISTEN_MS = 1000;
const ENOUGH_CHARACTERS = 20_000;

/**
 * Swagger UI shows a reply once it ends, and the feed never does. So this hangs up after its first events.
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

SwaggerUIBundle({
  url: "openapi.yaml",
  dom_id: "#docs",
  deepLinking: true,
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
  syntaxHighlight: false, // It freezes the page on a long reply, such as a large tiling.
  requestInterceptor(request) {
    if (new URL(request.url, location.href).pathname.endsWith("/claims/events")) request.userFetch = sampleFeed;
    return request;
  },
});
