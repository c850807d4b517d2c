// Ranks a static site's conversations. Pagefind wants every word, and people half remember.
// So each word is searched for apart, and the scores are added up.

const MOST_CLOSE_MATCHES = 20;
// These were fitted on the half of `benchmarks.static_site` that is marked for tuning.
const PRESENCE_WEIGHT = 2, NEARNESS_WEIGHT = 8, NEAR_WORDS = 40;
// A merge commit repeats its pull request's title, and people are looking for the discussion.
const COMMIT_FACTOR = 0.8;

// Each word costs a download of about 30 kB from each part of the index.
const mostWords = ({ parts }) => Math.max(6, Math.ceil(16 / parts));

export function wordsOf(text, stopwords, index) {
  const all = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]+(?:(?:_+|(?<=\d)\.(?=\d))[\p{L}\p{N}]+)*/gu))];
  const telling = all.filter((word) => !stopwords.has(word) && word.length > 1);
  const words = telling.length ? telling : all;
  // Of a long paste, the long words are the rare ones.
  return words.length > mostWords(index) ? words.sort((a, b) => b.length - a.length).slice(0, mostWords(index)) : words;
}

const partsOf = (word) => word.split("_").filter((part) => part.length > 1);

// Gives the matches, best first. Each has the words that it has, and their places in its text.
export async function ranked(pagefind, { words, phrases, filters }, index) {
  const search = async (text, within = filters) => (await pagefind.search(text, { filters: within })).results;
  const idsOf = async (...query) => new Set((await search(...query)).map((result) => result.id));
  // For a word that it lacks, Pagefind would give whatever has a shorter one that it starts with.
  const having = async (word) => ((await search(`"${word}"`, {})).length ? search(word) : []);
  const sought = [...new Set([...words, ...words.flatMap(partsOf)])].slice(0, mostWords(index));
  const matches = new Map();
  const matchOf = (result) => matches.get(result.id) ?? matches.set(result.id, { result, score: 0, words: [], places: [] }).get(result.id);
  (await Promise.all(sought.map(having))).forEach((results, position) => {
    const [word, rarity] = [sought[position], Math.log(1 + index.conversations / results.length)];
    for (const result of results) {
      const match = matchOf(result);
      match.score += result.score + PRESENCE_WEIGHT * rarity;
      match.words.push(word);
      for (const place of result.words) match.places.push({ place, word, rarity });
    }
  });
  if (!words.length) (await search(null)).forEach(matchOf);
  const [commits, ...withPhrases] = await Promise.all([idsOf(null, { kind: "commit" }), ...phrases.map((phrase) => idsOf(`"${phrase}"`))]);
  const found = [...matches.values()].filter((match) => withPhrases.every((ids) => ids.has(match.result.id)));
  for (const match of found) {
    match.lacks = words.filter((word) => !match.words.includes(word));
    match.places.sort((a, b) => a.place - b.place);
    match.score += NEARNESS_WEIGHT * densest(match.places).worth;
    if (commits.has(match.result.id)) match.score *= COMMIT_FACTOR;
  }
  let close = 0;
  return found.sort((a, b) => b.score - a.score).filter((match) => !match.lacks.length || ++close <= MOST_CLOSE_MATCHES);
}

// The short run of text with the most of the rarest words: where it starts, and their rarity together.
export function densest(places) {
  const counts = new Map();
  let best = { start: places[0]?.place ?? 0, worth: 0 };
  let [first, worth] = [0, 0];
  const count = ({ word, rarity }, step) => {
    const before = counts.get(word) ?? 0;
    counts.set(word, before + step);
    if (!before || !(before + step)) worth += step * rarity;
  };
  for (const last of places) {
    count(last, +1);
    while (last.place - places[first].place > NEAR_WORDS) count(places[first++], -1);
    if (worth > best.worth + 1e-9) best = { start: places[first].place, worth };
  }
  return best;
}
