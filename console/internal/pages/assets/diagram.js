// Pans and zooms the diagram. The canvas scrolls, so touch and the arrow keys need no code.

// In pixels for each of the drawing's points. Below readable, it is better to scroll.
const readable = 0.8, largest = 1.3;

// chosen is the scale that the reader set, and place is where the canvas was scrolled to.
let chosen, place, shown;

const find = () => document.getElementById("canvas");
const scaleOf = (canvas) => canvas.firstElementChild.clientWidth / canvas.firstElementChild.viewBox.baseVal.width;

function fitting(canvas) {
  const { width, height } = canvas.firstElementChild.viewBox.baseVal;
  const room = parseFloat(getComputedStyle(canvas).maxHeight);
  return Math.min((canvas.offsetWidth - 2) / width, (room - 2) / height, largest);
}

function setScale(canvas, scale) {
  const svg = canvas.firstElementChild;
  svg.style.width = `${svg.viewBox.baseVal.width * scale}px`;
  canvas.classList.toggle("scrollable", canvas.scrollWidth > canvas.clientWidth || canvas.scrollHeight > canvas.clientHeight);
}

// show sizes a new diagram, and brings its active states into view if they or its width have changed.
function show() {
  const canvas = find();
  if (!canvas) return;
  canvas.style.height = "";
  setScale(canvas, Math.max(fitting(canvas), readable));
  canvas.style.height = `${canvas.offsetHeight}px`;
  if (chosen) setScale(canvas, chosen);

  const active = [...canvas.querySelectorAll(".leaf.active")];
  const view = [canvas.offsetWidth, ...active.map((node) => node.textContent)].join();
  const target = active[0] ?? canvas.querySelector(".box.start");
  if (place) canvas.scrollTo(place);
  if (target && view !== shown) {
    const frame = canvas.getBoundingClientRect(), boxes = (active.length ? active : [target]).map((node) => node.getBoundingClientRect());
    const offset = (start, end, size) => {
      const low = Math.min(...boxes.map((box) => box[start])), high = Math.max(...boxes.map((box) => box[end]));
      const middle = high - low < frame[size] ? (low + high) / 2 : (boxes[0][start] + boxes[0][end]) / 2;
      return low >= frame[start] && high <= frame[end] ? 0 : middle - frame[start] - frame[size] / 2;
    };
    canvas.scrollBy(offset("left", "right", "width"), offset("top", "bottom", "height"));
  }
  shown = view;
}

// zoom keeps the point under x and y where it is.
function zoom(canvas, factor, x, y) {
  const svg = canvas.firstElementChild, frame = canvas.getBoundingClientRect(), before = svg.getBoundingClientRect();
  x ??= frame.left + frame.width / 2;
  y ??= frame.top + frame.height / 2;
  chosen = factor ? Math.min(Math.max(scaleOf(canvas) * factor, fitting(canvas) / 2), 4) : fitting(canvas);
  setScale(canvas, chosen);
  const after = svg.getBoundingClientRect(), grown = after.width / before.width;
  canvas.scrollBy(after.left + (x - before.left) * grown - x, after.top + (y - before.top) * grown - y);
}

const factors = { "+": 1.25, "=": 1.25, "-": 0.8, "0": 0 };

document.addEventListener("click", (event) => {
  const key = event.target.dataset.zoom;
  if (key) zoom(find(), factors[key]);
});

document.addEventListener("keydown", (event) => {
  if (event.target.closest("#canvas") && event.key in factors && !event.ctrlKey && !event.metaKey) zoom(find(), factors[event.key]);
});

// A pinch on a touchpad also comes as the wheel with the control key.
document.addEventListener("wheel", (event) => {
  if (!event.ctrlKey || !event.target.closest("#canvas")) return;
  event.preventDefault();
  zoom(find(), Math.exp(-Math.max(-25, Math.min(event.deltaY, 25)) / 100), event.clientX, event.clientY);
}, { passive: false });

document.addEventListener("pointerdown", (down) => {
  const canvas = down.target.closest("#canvas");
  if (!canvas || down.pointerType !== "mouse" || down.button !== 0) return;
  const left = canvas.scrollLeft + down.clientX, top = canvas.scrollTop + down.clientY;
  canvas.onpointermove = (move) => {
    if (!move.buttons) return void (canvas.onpointermove = null);
    if (Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < 4) return;
    // Once the pointer is captured, letting go over a state is no click on it.
    canvas.setPointerCapture(move.pointerId);
    canvas.scrollTo(left - move.clientX, top - move.clientY);
  };
  canvas.onpointerup = () => (canvas.onpointermove = null);
});

document.addEventListener("dragstart", (event) => event.target.closest?.("#canvas") && event.preventDefault());
document.addEventListener("scroll", ({ target }) => {
  if (target.id === "canvas") place = { left: target.scrollLeft, top: target.scrollTop };
}, true);
document.addEventListener("refreshed", show);
window.addEventListener("resize", show);
show();
