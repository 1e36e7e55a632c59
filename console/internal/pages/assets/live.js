// Keeps an open page current, and sends its forms in place. Either way it fetches a page and swaps in
// its content, so what was typed, opened and focused stays, and Back never leads to a form that was sent.

const byID = (id) => document.getElementById(id);
const main = () => byID("main");
const controls = (root) => [...root.querySelectorAll("input:not([type=hidden]), select, textarea")];

// shown is the content as the server sent it, which is why this script runs first.
let shown = main().outerHTML;

// drafts has what is in each control that was edited, and opened whether each part that was folded or
// unfolded is open. Both are by id, and outlast a page that lacks the element.
const drafts = new Map(), opened = new Map();
const keep = (control) => control && drafts.set(control.id, { value: control.value, checked: control.checked });
document.addEventListener("input", ({ target }) => keep(target));
document.addEventListener("toggle", ({ target }) => opened.set(target.id, target.open), true);

// A toast is for one showing, not for the address.
function showAddress(link) {
  const address = new URL(link);
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
showAddress(location.href);

function notify(text) {
  byID("notice").hidden = !text;
  byID("notice").firstElementChild.textContent = text ?? "";
  byID("notice").lastElementChild.href = location.pathname + location.search;
}

document.addEventListener("click", async (event) => {
  const { target } = event;
  // The second half of a double click may land on the button of the next page.
  if (event.detail === 2 && target.form?.method === "post" && target.type === "submit") event.preventDefault();
  if (target.id === "pick-page") {
    for (const box of document.querySelectorAll("[name=pick]")) keep(Object.assign(box, { checked: target.checked }));
  }
  if (target.dataset.copy) {
    await navigator.clipboard.writeText(byID(target.dataset.copy).textContent);
    target.textContent = "Copied";
  }
});

const inUse = () =>
  controls(main()).some((control) => drafts.has(control.id) || control === document.activeElement) ||
  !getSelection().isCollapsed || main().querySelector("#events details[open], :active");

// swap keeps what the reader has opened, typed, scrolled and focused.
function swap(next) {
  const old = main(), focused = document.activeElement;
  const scrolling = ".counts, .scrolls, pre", scrolled = [...old.querySelectorAll(scrolling)].map((part) => [part.scrollLeft, part.scrollTop]);
  const alerted = old.querySelector("[data-alert]")?.textContent, hadFocus = old.contains(focused);
  shown = next.outerHTML;
  for (const element of next.querySelectorAll("[autofocus]")) element.removeAttribute("autofocus");
  old.replaceWith(document.adoptNode(next));
  for (const [id, open] of opened) if (open && byID(id)) byID(id).open = true;
  for (const [id, draft] of drafts) if (byID(id)) Object.assign(byID(id), draft);
  notify();
  document.dispatchEvent(new Event("refreshed"));
  next.querySelectorAll(scrolling).forEach((part, i) => scrolled[i] && part.scrollTo(...scrolled[i]));
  const alert = next.querySelector("[data-alert]");
  if (alert && alert.textContent !== alerted) alert.scrollIntoView({ block: "nearest" });
  const twin = focused.id ? byID(focused.id) : [...next.querySelectorAll("a[href]")].find((link) => link.href === focused.href);
  if (hadFocus) twin?.focus({ preventScroll: true });
}

// load returns the page in an answer, unless that is not one of ours, such as a proxy's form for signing in.
async function load(link, options) {
  try {
    const response = await fetch(link, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const next = page.querySelector("#main[data-revision]");
    return next && { response, page, next, problem: page.getElementById("problem")?.textContent };
  } catch {
    return null;
  }
}

function refuse(form, text) {
  const note = form.querySelector("[role=alert]") ?? document.createElement("p");
  Object.assign(note, { className: "note bad", role: "alert", tabIndex: -1, textContent: text });
  const buttons = form.querySelector(":scope > .buttons");
  if (!buttons) return notify(text);
  buttons.before(note);
  form.querySelector(".spinner")?.remove();
  note.focus();
}

// sent counts the forms, so that a page which was asked for before one is not shown after it.
let sent = 0, sending = false;

async function send(form, button) {
  const link = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const answer = await load(link, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
  if (!answer) return refuse(form, "No answer came. If you have been signed out, sign in again in another tab. It is safe to send this again.");
  const { response, page, next, problem } = answer;
  if (problem && !response.redirected) return refuse(form, problem);

  // The answer has what was typed into this form, unless it is done with.
  const ids = controls(form).map((control) => control.id), fold = form.closest("details")?.id;
  const wanted = next.querySelector("[autofocus]");
  for (const id of ids) drafts.delete(id);
  if (response.redirected) opened.delete(fold);
  swap(next);
  if (response.redirected) {
    if (page.title !== document.title || new URL(response.url).pathname !== location.pathname) scrollTo(0, 0);
    showAddress(response.url);
    document.title = page.title;
    document.querySelector(".fades")?.remove();
    byID("notice").before(...page.querySelectorAll(".fades"));
  } else {
    for (const id of ids) keep(byID(id));
  }
  if (wanted) {
    wanted.focus();
  } else if (document.activeElement === document.body) {
    (byID(fold)?.firstElementChild ?? next.querySelector("#events :is(summary, button)") ?? next).focus({ preventScroll: true });
  }
  const rest = next.querySelector("form[data-continue]");
  if (rest) await send(rest);
}

document.addEventListener("submit", async (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  if (sending) return;
  sending = true;
  sent++;
  await send(event.target, event.submitter).finally(() => (sending = false));
});

async function refresh() {
  const before = sent, answer = await load(location.href, { redirect: "manual" });
  if (sent !== before) return;
  if (!answer || answer.response.status >= 500) return notify("This page cannot be kept current. You may have been signed out. Trying again…");
  const { next, problem } = answer;
  const { revision, follow, hold } = main().dataset, moved = next.dataset.revision !== revision;
  if ((hold !== undefined || inUse()) && !(moved && follow !== undefined)) {
    notify(problem ?? (moved ? "This entry has changed since you opened it." : null));
  } else if (next.outerHTML !== shown) {
    swap(next);
  } else {
    notify();
  }
}

// A page that is slow to make, such as that of a large value, is fetched less often.
const restPerCost = 10, longestRest = 30_000;
for (let rest = 0; ; ) {
  await new Promise((resolve) => setTimeout(resolve, Math.max(Number(main().dataset.refresh) || 1000, rest)));
  if (document.hidden || sending || !Number(main().dataset.refresh)) continue;
  const began = performance.now();
  await refresh();
  if (!("follow" in main().dataset)) rest = Math.min(restPerCost * (performance.now() - began), longestRest);
}
