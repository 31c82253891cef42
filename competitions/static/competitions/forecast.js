const BOXES = "input[data-low]";
const DRAG_PIXELS = 8;
const THUMB_PIXELS = 16;

// For the sliders, totals and curves. It must agree with tables/numerals.py, which reads what is saved.
function numberIn(box) {
  const isPercentage = box.matches(".binary input, .choice input");
  const text = box.value.normalize("NFKC").replace(/[$€£¥%]/g, "").trim().replace("−", "-").replace(/^\((.*)\)$/, "-$1");
  const readings = [[".", ","], [",", "."]].flatMap(([mark, other]) => {
    const whole = `[1-9]\\d{0,2}([${other} '’])\\d{3}(?:\\1\\d{3})*|\\d+`;
    const found = text.match(`^[+-]?(?:(?:${whole})(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:[eE][+-]?\\d+)?$`);
    return found ? [Number((found[1] ? text.replaceAll(found[1], "") : text).replace(",", "."))] : [];
  });
  return isPercentage && readings.length ? Math.min(...readings) : (readings[0] ?? NaN);
}

// A slider only fills in the box beside it. Its own input would move as soon as a finger landed on it,
// even to scroll, so that is only a picture and the track around it takes the pointer.
function addSlider(box) {
  const [low, high] = [Number(box.dataset.low), Number(box.dataset.high)];
  const slider = Object.assign(document.createElement("input"), { type: "range", min: 0, max: 100, inert: true });
  const track = Object.assign(document.createElement("span"), { className: "track" });
  const follow = () => {
    const share = (numberIn(box) - low) / (high - low);
    slider.classList.toggle("untouched", Number.isNaN(share));
    slider.value = Number.isNaN(share) ? 50 : 100 * share;
  };
  const put = (number) => {
    box.value = Number(Math.min(Math.max(number, low), high).toPrecision(15));
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const lead = ({ clientX }) => {
    const { left, width } = slider.getBoundingClientRect();
    const percent = Math.round((100 * (clientX - left - THUMB_PIXELS / 2)) / (width - THUMB_PIXELS));
    put(low + ((high - low) * percent) / 100);
  };
  box.addEventListener("keydown", ({ key }) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[key];
    if (step) put((numberIn(box) || 0) + (step * (high - low)) / 100);
  });
  let start, dragging;
  track.addEventListener("pointerdown", (event) => {
    [start, dragging] = [event, event.pointerType === "mouse"];
    track.setPointerCapture(event.pointerId);
  });
  track.addEventListener("pointermove", (event) => {
    if (!track.hasPointerCapture(event.pointerId)) return;
    const [across, down] = [Math.abs(event.clientX - start.clientX), Math.abs(event.clientY - start.clientY)];
    dragging ||= across > DRAG_PIXELS && across > 2 * down;
    if (dragging) lead(event);
  });
  track.addEventListener("click", lead);
  box.addEventListener("input", follow);
  track.append(slider);
  box.before(track);
  follow();
}

function showTotal(item) {
  const total = item.querySelector("[data-total]");
  if (!total) return;
  const sum = [...item.querySelectorAll(BOXES)].reduce((sum, box) => sum + (numberIn(box) || 0), 0);
  total.textContent = `Total: ${Number(sum.toFixed(4))}% of 100%`;
}

const addSliders = (part) => part.querySelectorAll(BOXES).forEach(addSlider);

// A live round's phone uses the above, and has no such form.
const form = document.querySelector("#forecasts");
if (form) {
  let unsaved = Boolean(form.querySelector("[data-state=unsaved]"));
  addSliders(form);
  form.querySelectorAll(".item").forEach(showTotal);
  form.addEventListener("input", ({ target }) => {
    const item = target.closest(".item");
    const badge = item.querySelector("[data-state]");
    badge.textContent = "Not saved yet";
    badge.className = "badge warning";
    const { retyped } = form.elements;
    if (!retyped.value.split(" ").includes(item.dataset.number)) retyped.value += `${item.dataset.number} `;
    showTotal(item);
    unsaved = true;
  });
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
