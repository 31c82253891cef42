// Sliders have no name, so they submit nothing: moving one only fills in the number beside it.
const form = document.querySelector("#forecasts");
let unsaved = false;

for (const input of form.querySelectorAll("input[type=number]")) {
  const [low, high] = [Number(input.min), Number(input.max)];
  const slider = Object.assign(document.createElement("input"), { type: "range", min: 0, max: 100 });
  slider.tabIndex = -1; // the number takes the arrow keys, so one stop a question is enough
  slider.setAttribute("aria-hidden", "true");
  const follow = () => {
    slider.classList.toggle("untouched", input.value === "");
    slider.value = input.value === "" ? 50 : (100 * (input.valueAsNumber - low)) / (high - low);
  };
  const lead = () => {
    input.value = Number((low + ((high - low) * slider.valueAsNumber) / 100).toPrecision(15));
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  input.addEventListener("input", follow);
  slider.addEventListener("input", lead);
  slider.addEventListener("click", lead); // a click on the resting thumb means the middle
  input.before(slider);
  follow();
}

function showTotal(slot) {
  const total = slot.querySelector("[data-total]");
  if (!total) return;
  const inputs = [...slot.querySelectorAll("input[type=number]")];
  const sum = inputs.reduce((sum, input) => sum + (input.valueAsNumber || 0), 0);
  total.textContent = `Total: ${Number(sum.toFixed(4))}% of 100%`;
}

form.querySelectorAll(".slot").forEach(showTotal);
form.addEventListener("input", ({ target }) => {
  const slot = target.closest(".slot");
  const badge = slot.querySelector("[data-state]");
  badge.textContent = "Not saved yet";
  badge.className = "badge warning";
  showTotal(slot);
  unsaved = true;
});
form.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
