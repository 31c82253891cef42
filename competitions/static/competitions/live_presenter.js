// Keeps the presenter's page up to date, and works its buttons by key. It never navigates, which would end full screen.
{
  const EVERY_MS = 700;
  const SETTLE_MS = 600; // for which a new step ignores the presenter, so that a second tap does not pass it by
  const FORWARD = [" ", "Enter", "ArrowRight", "PageDown"];
  const BACK = ["ArrowLeft", "PageUp"];
  const find = (selector) => document.querySelector(selector);
  const textOf = (part) => part.outerHTML.replaceAll(/name="csrfmiddlewaretoken" value="\w+"/g, "");
  const partsOf = (page) => [...page.querySelectorAll("[data-part]")];
  const textsOf = (page) => Object.fromEntries(partsOf(page).map((part) => [part.dataset.part, textOf(part)]));

  let texts = textsOf(document);
  let settledAt = 0;
  let acting = false;
  let queue = Promise.resolve(); // one request at a time, or a poll could take an action's message

  function show(page, acted) {
    const [main, newMain] = [find("main"), page.querySelector("main")];
    const [newTexts, isNewStep] = [textsOf(page), main.dataset.at !== newMain.dataset.at];
    if (isNewStep || acted) find("#messages").replaceWith(page.querySelector("#messages"));
    if (isNewStep) {
      main.replaceWith(newMain);
      settledAt = performance.now() + SETTLE_MS;
    }
    for (const part of partsOf(page)) {
      const name = part.dataset.part;
      const old = find(`[data-part=${name}]`);
      if (isNewStep || acted) old.replaceWith(part);
      else if (newTexts[name] !== texts[name] && !old.matches("[open], :has([open])")) update(old, part);
      else newTexts[name] = texts[name];
    }
    texts = newTexts;
    if (isNewStep || acted) find("[open] [name=outcome][required], [autofocus]")?.focus();
    equip(newMain);
  }

  // The boxes themselves move across, with whatever is being typed in them.
  function update(old, part) {
    const focused = document.activeElement;
    for (const box of old.querySelectorAll("label input")) part.querySelector(`label [name=${box.name}]`)?.replaceWith(box);
    old.replaceWith(part);
    focused.focus({ preventScroll: true });
  }

  function equip(main) {
    find("[data-fullscreen]").hidden = !document.fullscreenEnabled;
    setClock(main.dataset.left);
  }

  async function load(body) {
    try {
      const headers = body ? {} : { "HX-Request": "true" }; // as other polls say that no person asked for the page
      const options = { method: body ? "POST" : "GET", body, headers, cache: "no-store", signal: AbortSignal.timeout(10_000) };
      const response = await fetch(location.pathname, options);
      if (response.status >= 500) throw new Error(response.statusText);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!page.querySelector("main[data-at]")) return location.reload(); // they have been signed out
      show(page, Boolean(body));
      find("[data-says=offline]").hidden = true;
    } catch {
      find("[data-says=offline]").hidden = false;
    }
  }

  async function poll() {
    await (queue = queue.then(() => load()));
    setTimeout(poll, EVERY_MS);
  }

  function closeMenus() {
    document.querySelectorAll("[open]").forEach((each) => (each.open = false));
    document.activeElement.blur(); // so that Space steps forward again
  }

  function toggleFullScreen() {
    closeMenus();
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.();
  }

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    if (acting || performance.now() < settledAt) return;
    const body = new URLSearchParams(new FormData(event.target, event.submitter));
    acting = true;
    queue = queue.then(() => load(body)).then(() => (acting = false));
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-fullscreen]")) toggleFullScreen();
    else if (find("[open]") && !target.closest("details, label, input, button, a")) closeMenus();
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key === "Escape") closeMenus();
    // A control keeps its own keys. An empty box has no use for those that step.
    const isStepping = FORWARD.includes(key) || BACK.includes(key);
    const isTyping = target.matches("input") && (target.value || target.validity.badInput || !isStepping);
    if (isTyping && !key.startsWith("Page") && !(key === " " && target.type === "number")) return;
    if (target.matches("a, button, summary") && [" ", "Enter"].includes(key)) return;

    const name = FORWARD.includes(key) ? "forward" : BACK.includes(key) ? "back" : key.toLowerCase();
    if (name === "f") return toggleFullScreen();
    // An outcome that has been typed is shown, and not skipped.
    const typed = find("input[name=outcome]");
    const isTyped = name === "forward" && typed?.checkVisibility() && (typed.value || typed.validity.badInput);
    const button = isTyped ? typed.form.querySelector("button") : find(`[data-key="${CSS.escape(name)}"]`);
    if (isStepping || button) event.preventDefault();
    if (!event.repeat) button?.click();
  });

  equip(find("main"));
  setTimeout(poll, EVERY_MS);
}
