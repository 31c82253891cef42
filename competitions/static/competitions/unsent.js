// Back after a failed Save brings back what was typed. Browsers do not, because the boxes turn autocomplete off.
addEventListener("pageshow", ({ persisted }) => {
  const KEY = "brierpatch-unsent";
  const form = document.querySelector("#forecasts");
  const [{ type, redirectCount }] = performance.getEntriesByType("navigation");
  const cameBack = persisted || type === "back_forward";
  if (!cameBack && redirectCount) sessionStorage.removeItem(KEY); // a Save that works ends in a redirect
  if (!form) return;

  const owner = `${new URL(form.action).pathname} ${form.elements.entrant.value}`;
  form.onsubmit = () => {
    const unsaved = [...form.querySelectorAll(".item:has(.badge.warning[data-state]) [name]")];
    sessionStorage.setItem(KEY, JSON.stringify([owner, unsaved.map(({ name, value }) => [name, value])]));
  };

  // Saving a forecast loads its page again, which would lose a comment that is half written.
  const comment = document.querySelector("#comment-text");
  if (comment) {
    const key = `${KEY} ${owner} ${comment.form.elements.question.value}`;
    comment.value ||= sessionStorage.getItem(key) ?? "";
    sessionStorage.removeItem(key);
    form.addEventListener("submit", () => sessionStorage.setItem(key, comment.value));
  }

  const [typedBy, values] = JSON.parse(sessionStorage.getItem(KEY)) ?? [];
  for (const [name, value] of cameBack && typedBy === owner ? values : []) {
    const field = form.elements[name];
    if (!field) continue;
    field.value = value;
    if (value) field.closest("details")?.setAttribute("open", "");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
});
