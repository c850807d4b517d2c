// Comforts only: every page works without this file.

document.addEventListener("keydown", (event) => {
  const box = document.getElementById("q");
  const typing = event.target.closest("input, textarea, select");
  if (event.key === "/" && box && !typing && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

// An input drops line ends, by which the server tells a paste from a query. So a textarea takes its place for a paste.
const input = document.getElementById("q");

function keepLines(event) {
  const pasted = (event.clipboardData ?? event.dataTransfer)?.getData("text") ?? event.data ?? "";
  if (!/[\r\n]/.test(pasted.trim())) return;
  event.preventDefault();
  const area = document.createElement("textarea");
  for (const name of ["id", "name", "aria-label", "autocomplete", "autocapitalize", "spellcheck"]) {
    area.setAttribute(name, input.getAttribute(name));
  }
  Object.assign(area, { value: input.value, rows: 4, wrap: "off", enterKeyHint: "search" });
  area.setRangeText(pasted, input.selectionStart, input.selectionEnd, "end");
  area.addEventListener("keydown", (press) => {
    if (press.key === "Enter" && !press.shiftKey && !press.isComposing) {
      press.preventDefault();
      area.form.requestSubmit();
    }
  });
  input.replaceWith(area);
  area.focus();
}
for (const type of ["paste", "drop", "beforeinput"]) input?.addEventListener(type, keepLines);

// After Back, a browser may show the page as it was left, with the next query in the box.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted || !input) return;
  document.querySelector("textarea#q")?.replaceWith(input);
  input.form.reset();
});

// A link may lead into a fold, to another page of a long thread, or to the description by GitHub's own number for it.
function revealTarget() {
  const target = document.getElementById(/^#issue-\d+$/.test(location.hash) ? "description" : location.hash.slice(1));
  const otherPage = target?.closest(".elsewhere")?.querySelector("a");
  if (otherPage) location.replace(otherPage.href + location.hash);
  if (target?.id === "description" && location.hash !== "#description") location.replace("#description");
  const fold = target?.closest("details:not([open])");
  if (fold) {
    fold.open = true;
    target.scrollIntoView();
  }
}
addEventListener("hashchange", revealTarget);
revealTarget();

// Times stay in UTC; the reader's own is a hover away.
document.addEventListener("mouseover", ({ target }) => {
  if (target.dateTime?.includes("T") && !target.title) {
    target.title = new Date(target.dateTime).toLocaleString([], { dateStyle: "full", timeStyle: "long" });
  }
});

// GitHub's link to a line has it after the #, which a server never sees.
const line = location.hash.match(/^#L(\d+)(?:-L(\d+))?/);
if (line && document.querySelector(".narrowing")) location.replace(`?line=${line.slice(1).filter(Boolean).join("-")}`);

// A range of lines has no element of its own.
if (line?.[2] && document.getElementById(`L${line[1]}`)) {
  const chosen = [...document.querySelectorAll(".line[id]")].slice(line[1] - 1, line[2]);
  for (const row of chosen) row.classList.add("chosen");
  chosen[0]?.scrollIntoView();
}
