// A host who has chosen no zone most likely means the browser's.
const select = document.querySelector("[name=timezone]");
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (select.value === "UTC" && [...select.options].some((option) => option.value === zone)) select.value = zone;
const show = () => document.querySelector("[data-zone]")?.replaceChildren(select.value.replaceAll("_", " "));
select.addEventListener("change", show);
show();

// Another preset keeps the title that was typed.
for (const link of document.querySelectorAll(".presets a")) {
  link.addEventListener("click", () => (link.search += `&title=${encodeURIComponent(select.form.elements.title.value)}`));
}
