// Renders the JSON list of texts on standard input with the renderer that the
// argument names, and prints for each one the text that it shows, or its error.
import { json } from "node:stream/consumers";
import { JSDOM } from "jsdom";

const page = new JSDOM().window;

function shownText(markup, selector) {
  const holder = page.document.createElement("div");
  holder.innerHTML = markup;
  return [...holder.querySelectorAll(selector)].map((element) => element.textContent).join("\n");
}

// Mermaid 11 needs a browser. jsdom lays nothing out, so it is given a size for everything.
function imitateBrowser() {
  Object.assign(globalThis, { window: page, document: page.document, CSSStyleSheet: page.CSSStyleSheet });
  page.SVGElement.prototype.getBBox = () => ({ x: 0, y: 0, width: 50, height: 20 });
  page.SVGElement.prototype.getComputedTextLength = () => 50;
}

async function diagrams(module, selector) {
  const { default: mermaid } = await import(module);
  return async (text) => shownText((await mermaid.render("diagram", text)).svg, selector);
}

const renderers = {
  mermaid11: () => (imitateBrowser(), diagrams("mermaid11", "foreignObject")),
  mermaid13: () => diagrams("mermaid", "text"),
  markdown: async () => {
    const { marked } = await import("marked");
    return (text) => shownText(marked.parse(text), "th, td");
  },
};

const render = await renderers[process.argv[2]]();
const results = [];
for (const text of await json(process.stdin)) {
  try {
    results.push({ shown: await render(text) });
  } catch (error) {
    results.push({ error: String(error) });
  }
}
console.log(JSON.stringify(results));
