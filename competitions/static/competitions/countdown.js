// Shows a live question's timer. The server closes the question, and says how long is left with each answer,
// so the device's own date and time play no part.
let closesAt = null;

function setClock(secondsLeft) {
  const told = secondsLeft === "" ? null : performance.now() + 1000 * secondsLeft;
  // A slow answer must not make the clock jump back a little.
  if (told === null || closesAt === null || told < closesAt || told > closesAt + 2000) closesAt = told;
  showClock();
}

function showClock() {
  const figure = document.querySelector("[data-clock]");
  if (!figure) return;
  const left = Math.max(0, Math.ceil((closesAt - performance.now()) / 1000));
  figure.parentElement.hidden = closesAt === null;
  figure.parentElement.classList.toggle("urgent", left <= 5);
  if (figure.textContent !== String(left)) figure.textContent = left;
}

setInterval(showClock, 200);
