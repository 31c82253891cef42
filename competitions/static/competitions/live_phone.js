// Follows a live round. What it asks for is the same for every phone, and it fills in the person's own part.
// benchmarks/phones.py makes the same requests.
{
  const EVERY_MS = 1250;
  const PATIENCE_MS = 6000; // a dropped network can leave a request hanging for minutes
  const main = document.querySelector("main");
  const start = JSON.parse(main.dataset.start);
  const part = (selector) => main.querySelector(selector);
  const boxes = () => [...main.querySelectorAll(".answer input[name]")];
  const same = (texts, others) => JSON.stringify(texts) === JSON.stringify(others);
  const TYPED = `brierpatch-live ${location.pathname} ${start.entrant}`;

  let shown = start; // the step on the screen
  let own = start.own; // what is saved on its question
  let typed = null; // what is not: { question, texts }
  let sending = false;
  let waiting = null; // a save that has not been answered, and is sent again
  let unsure = false; // whether another tab or device may have answered
  let saves = 0;
  let heardAt = Date.now();
  let timer, polling;

  function remember(value) {
    typed = value;
    try {
      sessionStorage.setItem(TYPED, JSON.stringify(typed)); // a sleeping phone may discard the page
    } catch {
      // Storage is switched off.
    }
  }

  function recall() {
    try {
      return JSON.parse(sessionStorage.getItem(TYPED));
    } catch {
      return null;
    }
  }

  function fill(texts) {
    if (texts?.length !== boxes().length) return;
    boxes().forEach((box, index) => {
      if (box.value === texts[index]) return;
      box.value = texts[index];
      box.dispatchEvent(new Event("input")); // for its slider; it does not bubble
    });
  }

  function showOwn() {
    const { said, saved } = own?.question === shown.question ? own : {};
    const unsaved = typed?.question === shown.question && !same(typed.texts, saved) && typed.texts;
    if (shown.step === "open") {
      fill(typed?.question === shown.question ? typed.texts : saved);
      showTotal(main);
      const total = boxes().reduce((sum, box) => sum + (numberIn(box) || 0), 0);
      part("[data-scale]")?.toggleAttribute("hidden", !total || Math.abs(total - 100) < 0.001);
      const [state, tone, text] = sending
        ? ["unsaved", "warning", "Saving…"]
        : waiting
          ? ["unsaved", "warning", "Not saved yet. Trying again…"]
          : unsaved
            ? ["unsaved", "warning", "Not saved yet"]
            : said
              ? ["saved", "success", `Saved: ${said[0]}`]
              : ["", "", "Not answered yet"];
      Object.assign(part("[data-state]"), { className: `badge ${tone}`, textContent: text }).dataset.state = state;
    } else if (part("[data-said]")) {
      const words = said ?? [sending || waiting || unsure ? "…" : "Nothing", ""];
      main.querySelectorAll("[data-said]").forEach((each, index) => (each.textContent = words[index]));
      const lost = part("[data-says=unsaved]");
      lost.hidden = !unsaved || !unsaved.some(Boolean) || sending || Boolean(waiting);
      if (!lost.hidden) lost.textContent = `The question closed before this was saved: ${unsaved.filter(Boolean).join(", ")}`;
    }
  }

  function showPlace({ places, gains }) {
    if (!part("[data-place]")) return;
    const [place, gain] = [places[start.entrant], gains[start.entrant]];
    const suffix = { one: "st", two: "nd", few: "rd" }[new Intl.PluralRules("en", { type: "ordinal" }).select(place)];
    part("[data-placed]").hidden = !place;
    part("[data-unplaced]").hidden = Boolean(place);
    part("[data-place]").textContent = `${place}${suffix ?? "th"}`;
    part("[data-gain]").textContent = gain ? `${gain > 0 ? "▲ up" : "▼ down"} ${Math.abs(gain)}` : "";
  }

  function showStep(news) {
    const isNew = news.step !== shown.step || news.question !== shown.question;
    const missedIt = news.question !== shown.question && news.step !== "open";
    unsure ||= isNew && (news.answeredElsewhere || missedIt);
    const focused = document.activeElement.name;
    shown = news;
    part("#scene").innerHTML = news.html;
    part("#scene").dataset.step = news.step;
    addSliders(main);
    showPlace(news);
    showOwn();
    if (isNew) {
      part("#messages").replaceChildren();
      part("#scene").focus({ preventScroll: true }); // so that a screen reader reads it
      scrollTo(0, 0);
    } else {
      boxes().find((box) => box.name === focused)?.focus();
    }
  }

  async function ask(url, options = {}) {
    const headers = { Accept: "application/json", [start.csrfHeader]: part("[name=csrfmiddlewaretoken]").value };
    const patience = options.body ? 3 * PATIENCE_MS : PATIENCE_MS;
    const response = await fetch(url, { ...options, headers, signal: AbortSignal.timeout(patience) });
    if (response.status >= 500 || response.status === 429) throw new Error(response.statusText);
    const isJson = response.headers.get("Content-Type") === "application/json";
    return [response, isJson ? await response.json() : null];
  }

  // One at a time, so that an earlier answer cannot overtake a later one.
  async function send() {
    if (sending || !waiting) return;
    const sent = waiting;
    sending = true;
    saves += 1;
    showOwn();
    const answered = await ask(sent.url, { method: "POST", body: sent.body }).catch(() => null);
    sending = false;
    if (answered?.[0].status === 403) return location.reload(); // as when they were removed, which the page says
    if (answered) {
      const reply = answered[1] ?? { error: "Not saved. Reload this page, and save again." };
      if (waiting === sent) waiting = null;
      if (reply.question && (reply.question === shown.question || own?.question !== shown.question)) own = reply;
      if (typed?.question === sent.question && same(typed.texts, sent.texts)) {
        remember(reply.error ? { ...typed, texts: reply.texts ?? typed.texts } : null);
      }
      if (shown.step === "open" && shown.question === sent.question) {
        part("[data-says=refused]").textContent = reply.error ?? "";
        if (reply.shown) part("[name^=shown-]").value = reply.shown;
      }
    }
    showOwn();
    if (answered) send();
  }

  async function poll() {
    if (polling) return;
    clearTimeout(timer);
    const began = performance.now();
    polling = true;
    try {
      const [response, news] = await ask(`${main.dataset.poll}?seen=${shown.version}`);
      if (response.status === 404) return location.reload(); // they are no longer let in, and the page says why
      unsure ||= Date.now() - heardAt > PATIENCE_MS;
      heardAt = Date.now();
      if (news) showStep(news);
      setClock(response.headers.get("Seconds-Left") ?? "");
      part("[data-says=offline]").hidden = true;
      send();
      if (unsure && shown.question && !waiting) {
        const [before, [, reply]] = [saves, await ask(shown.ownUrl)];
        if (saves === before) own = reply ?? own;
        unsure = false;
        showOwn();
      }
    } catch {
      part("[data-says=offline]").hidden = false;
    } finally {
      polling = false;
    }
    // The result may be corrected, but nobody is waiting for that.
    const wait = shown.step === "podium" ? 20 * EVERY_MS : EVERY_MS;
    if (!document.hidden) timer = setTimeout(poll, Math.max(200, began + wait - performance.now()));
  }

  const noteTyping = () => {
    remember({ question: shown.question, texts: boxes().map((box) => box.value) });
    showOwn();
  };
  main.addEventListener("input", noteTyping);

  main.addEventListener("submit", (event) => {
    event.preventDefault();
    noteTyping();
    const body = new URLSearchParams(new FormData(event.target));
    body.delete("csrfmiddlewaretoken"); // it goes in a header, and a repeat does no harm
    waiting = { ...typed, url: event.target.action, body };
    send();
  });

  main.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-scale]")) return;
    const numbers = boxes().map((box) => Math.max(0, numberIn(box) || 0));
    const total = numbers.reduce((sum, number) => sum + number);
    let [share, given] = [0, 0]; // rounding the running total keeps the sum at 100
    const scaled = numbers.map((number) => -given + (given = Math.round((share += (100 * number) / total))));
    fill(scaled.map(String));
    part("[data-says=refused]").textContent = "";
    noteTyping();
  });

  const wake = () => {
    unsure = true;
    if (!document.hidden) poll();
  };
  document.addEventListener("visibilitychange", wake);
  addEventListener("online", wake);

  typed = recall();
  addSliders(main);
  if (boxes().some((box) => box.value !== box.defaultValue) || part("[data-state=unsaved]")) noteTyping();
  showOwn();
  setClock(start.secondsLeft);
  timer = setTimeout(poll, Math.random() * EVERY_MS); // so that a room that reloads at once spreads out
}
