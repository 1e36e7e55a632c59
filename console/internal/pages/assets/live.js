// Keeps an open page current: it fetches the page again, and swaps in its content if that differs.

const main = () => document.getElementById("main");
const controls = (root) => [...root.querySelectorAll("input:not([type=hidden]), select, textarea")];

// shown is the content as the server sent it, which is why this script runs first.
// edited has the ids of the controls changed since.
let shown = main().outerHTML;
const edited = new Set();
document.addEventListener("input", (event) => edited.add(event.target.id));

// A toast is for one showing, not for the address.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
document.querySelector("#moved a").href = location.pathname + location.search;

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  await navigator.clipboard.writeText(document.getElementById(target.dataset.copy).textContent);
  target.textContent = "Copied";
});

const inUse = () =>
  edited.size > 0 || controls(main()).includes(document.activeElement) || !getSelection().isCollapsed ||
  main().querySelector("#events details[open], :active");

// swap keeps what the reader has opened, typed, scrolled and focused.
function swap(next) {
  const old = main(), focused = document.activeElement;
  const scrolled = [...old.querySelectorAll(".counts, .scrolls, pre")].map((part) => [part.scrollLeft, part.scrollTop]);
  const twin = (element) => element.id ? next.querySelector(`#${CSS.escape(element.id)}`)
    : [...next.querySelectorAll("a[href]")].find((link) => link.getAttribute("href") === element.getAttribute("href"));
  for (const details of old.querySelectorAll("details[open]")) twin(details)?.setAttribute("open", "");
  for (const control of controls(old).filter((control) => edited.has(control.id))) {
    if (twin(control)) Object.assign(twin(control), { value: control.value, checked: control.checked });
  }
  next.querySelector("[autofocus]")?.removeAttribute("autofocus");
  const refocus = old.contains(focused) && twin(focused);
  old.replaceWith(next);
  document.dispatchEvent(new Event("refreshed"));
  next.querySelectorAll(".counts, .scrolls, pre").forEach((part, i) => scrolled[i] && part.scrollTo(...scrolled[i]));
  if (refocus) refocus.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href, { redirect: "error" });
  const next = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("main");
  if (!next || response.status >= 500) throw new Error(response.statusText);
  const { revision, follow, hold } = main().dataset, moved = next.dataset.revision !== revision;
  if ((hold !== undefined || inUse()) && !(moved && follow !== undefined)) {
    document.getElementById("moved").hidden = !moved;
  } else if (next.outerHTML !== shown) {
    shown = next.outerHTML;
    document.getElementById("moved").hidden = true;
    swap(document.adoptNode(next));
  }
}

// A page that is slow to make, such as that of a large value, is fetched less often.
const restPerCost = 10, longestRest = 30_000;
let rest = 0;
while (main().dataset.refresh > 0) {
  await new Promise((resolve) => setTimeout(resolve, Math.max(main().dataset.refresh, rest)));
  if (document.hidden) continue;
  const began = performance.now();
  document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
  if (!("follow" in main().dataset)) rest = Math.min(restPerCost * (performance.now() - began), longestRest);
}
