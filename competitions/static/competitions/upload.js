// Sends a large data file in pieces, through the API. The site remembers how far it got, so it can carry on.
(() => {
  const form = document.querySelector("[data-uploads]");
  const pieceBytes = Number(form.dataset.pieceBytes);
  const [bar, status, button] = ["progress", "[role=status]", "button"].map((each) => form.querySelector(each));
  const SILENCE_MS = 60_000;
  const LONGEST_WAIT_MS = 15_000;
  const PASSING = [0, 408, 429, 502, 503, 504]; // 0 is no answer at all

  const say = (text, tone = "") => Object.assign(status, { textContent: text, className: text && `notice ${tone}` });
  const warnOfLeaving = (event) => event.preventDefault();

  // Not fetch, which cannot tell how much it has sent.
  const ask = (method, url, type, body, onProgress) => new Promise((resolve) => {
    const request = new XMLHttpRequest();
    let silence;
    const stillAlive = () => {
      clearTimeout(silence);
      silence = setTimeout(() => request.abort(), SILENCE_MS);
    };
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("Content-Type", type);
    request.setRequestHeader("X-CSRFToken", form.elements.csrfmiddlewaretoken.value);
    request.upload.onprogress = ({ loaded }) => {
      stillAlive();
      onProgress?.(loaded);
    };
    request.onloadend = () => {
      clearTimeout(silence);
      resolve(request);
    };
    stillAlive();
    request.send(body);
  });

  async function insist(...request) {
    for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      const { status: code, response } = await ask(...request);
      if (code >= 200 && code < 300 && response) return response;
      if (code === 401 || response?.code === "csrf_failed") throw Error("This page is out of date. Reload it.");
      if (!PASSING.includes(code)) throw Error(response?.message ?? `The site answered with status ${code}.`);
      say(`${response?.message ?? "The connection dropped."} The upload will carry on by itself.`, "warning");
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  async function send(file) {
    const about = JSON.stringify({ name: file.name, size: file.size, version: String(file.lastModified) });
    let { id, received } = await insist("POST", form.dataset.uploads, "application/json", about);
    Object.assign(bar, { hidden: false, max: file.size, value: received });
    while (received < file.size) {
      say(`Sent ${Math.floor(100 * received / file.size)}%. Keep this page open.`);
      const piece = await file.slice(received, received + pieceBytes).arrayBuffer().catch(() => {
        throw Error("The file was changed or moved. Choose it again.");
      });
      const url = `${form.dataset.uploads}${id}/?offset=${received}`;
      ({ received } = await insist("PUT", url, "application/octet-stream", piece, (sent) => bar.value = received + sent));
    }
  }

  form.addEventListener("submit", async (event) => {
    const [file] = form.elements.file.files;
    if (!(file?.size > pieceBytes)) return; // a small one goes with the form
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = form.elements.file.disabled = true;
    addEventListener("beforeunload", warnOfLeaving);
    const failure = await send(file).catch((error) => error);
    removeEventListener("beforeunload", warnOfLeaving);
    button.disabled = form.elements.file.disabled = false;
    if (!failure) return location.assign(location.pathname);
    say(failure.message + (bar.value ? " Add the same file again to carry on from here." : ""), "error");
    bar.value = 0;
    bar.hidden = true;
  });
})();
