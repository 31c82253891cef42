// The address follows the numbers, so that Back and Reload bring them and their tables back together.
document.addEventListener("htmx:afterSwap", ({ detail }) => history.replaceState(null, "", detail.xhr.responseURL));

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail }) => {
    if (detail.xhr.status === 429) setTimeout(() => htmx.trigger(detail.elt, "input"), 500 + 1500 * Math.random());
    document.querySelector("#played").textContent = "These numbers could not be scored. Press Update to try again.";
  });
}
