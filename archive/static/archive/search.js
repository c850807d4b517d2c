// The search page of a static site. Users' text reaches the page only as text nodes.

import { densest, ranked, wordsOf } from "./ranking.js";

const PAGE_SIZE = 10, MOST_HITS = 2, WORDS_BEFORE = 8, WORDS_SHOWN = 45;
const KINDS = ["pr", "issue", "discussion", "ticket", "commit", "mail"], STATES = ["open", "closed", "merged", "landed"];
const root = new URL("../../", import.meta.url);
const asked = new URLSearchParams(location.search);
const typed = (asked.get("q") ?? "").trim();
const [box, form, list, more, notice] = ["q", "filters", "results", "more", "notice"].map((id) => document.getElementById(id));
const repositories = [...form.repo.options].map((option) => option.value).filter(Boolean);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const urlOf = (folder) => new URL(folder.split("/").map(encodeURIComponent).join("/"), root).href;
const countOf = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

// As in search_index.py.
const SIGNS_IN_A_WORD = /(?<=[\p{L}\p{N}_])(?!(?<=\d)\.\d)[!-/:-@[-^`{-~]+(?=[\p{L}\p{N}_])/gu;
const spaced = (text) => text.replace(/\S+/g, (word) => (word.includes("_") ? word.replace(SIGNS_IN_A_WORD, "$& ") : word));

function tell(text) {
  Object.assign(notice, { textContent: text, hidden: false });
}

// What was asked: the text without its filters, and the filters as Pagefind takes them.
function readQuery() {
  const chosen = Object.fromEntries(["repo", "kind", "state", "project", "list"].map((name) => [name, asked.get(name)]));
  const text = typed.replace(/(?<!\S)(repo|is|project|list):(\S+)/gi, (whole, name, value) => {
    [name, value] = [name.toLowerCase(), value.toLowerCase()];
    if (name === "is") name = KINDS.includes(value) ? "kind" : STATES.includes(value) ? "state" : "";
    if (name) chosen[name] = value;
    return name ? "" : whole;
  });
  if (/(?<!\S)(author|commenter|mentions|path|created|label|in|sort|is):\S/.test(text)) {
    tell("Of the filters, this site has repo:, list:, project:, and is: with a kind or a state. Others are searched for as words.");
  }
  const filters = Object.fromEntries(Object.entries(chosen).filter(([, value]) => value));
  if (filters.repo) filters.repo = { any: [filters.repo, ...repositories.filter((name) => isCalled(name, filters.repo))] };
  if (filters.state === "closed") filters.state = { any: ["closed", "merged", "landed"] };
  return { text: text.trim(), repo: chosen.repo, filters };
}

function isCalled(repository, name) {
  const [full, short] = [repository.toLowerCase(), repository.toLowerCase().split("/")[1]];
  return [full, short, short.replace(/^incubator-/, "")].includes(name.toLowerCase());
}

// The pages that a number, a hash or a key names.
async function named(text, within) {
  const parts = text.toLowerCase().match(/^(?:([\w./-]*)[#@])?(?:([\da-f]{7,64})|(r?\d+|[a-z][a-z\d_]*-\d+))$/);
  if (!parts) return [];
  const [repo, hash] = [parts[1] || within, parts[2]];
  const name = hash?.slice(0, 7) ?? parts[3];
  const table = await (await fetch(urlOf(`search/names/${name.at(-1)}.json`))).json();
  // Mail may have given only the start of a hash.
  const fits = (known) => known.startsWith(hash) || hash.startsWith(known);
  return table
    .map(([name, folder, label, title]) => ({ name, folder, label, title }))
    .filter((one) => one.name === name && (!hash || fits(one.folder.split("/").at(-2))))
    .filter((one) => !repo || isCalled(one.folder.split("/", 2).join("/"), repo) || one.folder.startsWith("jira/"));
}

// The page that a link or a Message-ID names, if the site has it.
async function addressed(text) {
  const link = text.match(/^(?:https?:\/\/[^/\s]+|(?:www\.)?github\.com)\/((?:[\w.-]+\/){2}(?:pull|issues|discussions|commit)\/\w+|jira\/browse\/[\w-]+)[^#\s]*(#\S*)?$/);
  const id = text.match(/^(?:Message-ID:\s*)?<?([^\s<>]+@[^\s<>]+)>?$/i);
  // As in names.py.
  const escaped = (character) => [...new TextEncoder().encode(character)].map((byte) => `~${byte.toString(16).padStart(2, "0")}`).join("");
  const safe = (name) => name.replace(/[^\p{L}\p{N}_.@+=,$!&'()[\]%;{} -]|^\.|\.$/gu, escaped) || "~";
  const folder = link?.[1] ?? (id && `mail/${id[1].split("/").map(safe).join("/")}`);
  return folder && (await fetch(urlOf(`${folder}/`), { method: "HEAD" })).ok ? urlOf(`${folder}/`) + (link?.[2] ?? "") : null;
}

function row(url, badge, title, facts) {
  const item = document.getElementById("result").content.firstElementChild.cloneNode(true);
  Object.assign(item.querySelector(".badge"), { className: `badge ${badge}`, textContent: badge });
  Object.assign(item.querySelector(".title"), { href: url, textContent: title });
  item.querySelector(".facts").append(element("span", {}, facts));
  return item;
}

async function rowOf(match) {
  const page = await match.result.data();
  const url = urlOf(page.raw_url.slice(1));
  const item = row(url, (page.filters.state ?? page.filters.kind)[0], page.meta.title, page.meta.label ?? "");
  const text = page.content.split(/[\r\n\s]+/), marked = new Set(match.places.map(({ place }) => place));
  const posts = page.anchors.map((anchor, at) => {
    const [from, to] = [anchor.location + anchor.text.split(/\s+/).length, page.anchors[at + 1]?.location ?? text.length];
    return { anchor, from, to, ...densest(match.places.filter(({ place }) => place >= from && place < to)) };
  });
  for (const post of posts.filter((post) => post.worth).sort((a, b) => b.worth - a.worth).slice(0, MOST_HITS)) {
    const start = Math.max(post.from, post.start - WORDS_BEFORE), end = Math.min(post.to, start + WORDS_SHOWN);
    const shown = text.slice(start, end).flatMap((word, at) => [marked.has(start + at) ? element("mark", {}, word) : word, " "]);
    const excerpt = element("span", {}, start > post.from ? "… " : "", ...shown, end < post.to ? "…" : "");
    item.lastChild.append(element("a", { className: "hit", href: `${url}#${post.anchor.id}` }, element("b", {}, post.anchor.text), " ", excerpt));
  }
  const lacking = match.lacks.flatMap((word) => [" ", element("s", {}, word)]);
  if (lacking.length) item.lastChild.append(element("p", { className: "close" }, element("span", { className: "label" }, "Close match"), " Lacks", ...lacking));
  return item;
}

async function search({ text, filters }) {
  const index = await (await fetch(urlOf("search/index.json"))).json();
  if (!index.parts) return "No results";
  const pagefind = await import(urlOf("search/pagefind-1/pagefind.js"));
  for (let part = 2; part <= index.parts; part++) await pagefind.mergeIndex(urlOf(`search/pagefind-${part}/`));
  const words = wordsOf(text, new Set(form.dataset.stopwords.split(" ")), index);
  const phrases = text.includes("\n") ? [] : [...text.matchAll(/"([^"]*\w[^"]*)"/g)].map((found) => spaced(found[1]));
  const isEmpty = !words.length && (text || !Object.keys(filters).length);
  const matches = isEmpty ? [] : await ranked(pagefind, { words, phrases, filters }, index);
  const showMore = async () => {
    more.hidden = true;
    list.append(...(await Promise.all(matches.slice(list.children.length, list.children.length + PAGE_SIZE).map(rowOf))));
    more.hidden = list.children.length === matches.length;
  };
  more.addEventListener("click", showMore);
  await showMore();
  const full = matches.filter((match) => !match.lacks.length).length;
  const counts = [full && countOf(full, "conversation"), matches.length > full && countOf(matches.length - full, "close match", "close matches")];
  return counts.filter(Boolean).join(" and ") || "No results";
}

async function answer() {
  const query = readQuery();
  if (!query.text && !Object.keys(query.filters).length) return "Search";
  const choices = asked.has("text") ? [] : await named(query.text, query.repo);
  const only = choices.length === 1 ? urlOf(choices[0].folder) : await addressed(query.text);
  if (only) return location.replace(only);
  list.append(...choices.map((one) => row(urlOf(one.folder), one.folder.includes("/commit/") ? "commit" : "thread", one.title, one.label)));
  return choices.length ? "Which one?" : search(query);
}

// The box and the filters are two forms, and each sends the other's values too.
box.defaultValue = typed.replace(/\s+/g, " ");
for (const select of form.querySelectorAll("select")) select.value = asked.get(select.name) ?? "";
box.form.addEventListener("formdata", ({ formData }) => new FormData(form).forEach((value, name) => value && formData.set(name, value)));
form.addEventListener("change", () => document.getElementById("q").form.requestSubmit());

const summary = document.getElementById("summary");
document.title = `${box.value} · ${document.title}`.replace(/^ · /, "");
list.ariaBusy = true;
summary.textContent = "Searching…";
summary.textContent = await answer().catch((error) => {
  tell(`The search index could not be read: ${error.message}`);
  return "Search";
}) ?? "";
Object.assign(list, { hidden: !list.children.length, ariaBusy: false });
