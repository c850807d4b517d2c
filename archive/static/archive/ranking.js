// Ranks a static site's conversations. Pagefind wants every word, and people half remember.
// So each word is searched for apart, and the scores are added up.

const MOST_WORDS = 16;
export const tuning = { window: 30, near: 1, rarity: 0.5, parts: 0.5, have: 0 };

export function wordsOf(text, stopwords) {
  const all = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]+(?:(?:_+|(?<=\d)\.(?=\d))[\p{L}\p{N}]+)*/gu))];
  const telling = all.filter((word) => !stopwords.has(word) && word.length > 1);
  const words = telling.length ? telling : all;
  // Of a long paste, the long words are the rare ones.
  return words.length > MOST_WORDS ? words.sort((a, b) => b.length - a.length).slice(0, MOST_WORDS) : words;
}

// Gives the matches, best first. Each has the places in its text of the words that it has.
export async function ranked(pagefind, { words, phrases, filters }, conversations) {
  const search = async (text) => (await pagefind.search(text, { filters })).results;
  const matches = new Map();
  const answers = await Promise.all(words.map(search));
  answers.forEach((results, position) => {
    const rarity = Math.log(1 + conversations / results.length);
    for (const result of results) {
      if (!matches.has(result.id)) matches.set(result.id, { result, score: 0, words: [], places: [] });
      const match = matches.get(result.id);
      match.score += result.score * rarity ** tuning.rarity + tuning.have * rarity;
      match.words.push(words[position]);
      for (const place of result.words) match.places.push({ place, word: words[position], rarity });
    }
  });
  let found = [...matches.values()];
  if (!words.length) found = (await search(null)).map((result) => ({ result, score: 0, words: [], places: [] }));
  for (const results of await Promise.all(phrases.map((phrase) => search(`"${phrase}"`)))) {
    const having = new Set(results.map((result) => result.id));
    found = found.filter((match) => having.has(match.result.id));
  }
  for (const match of found) {
    match.places.sort((a, b) => a.place - b.place);
    match.score += tuning.near * densest(match.places).worth;
  }
  return found.sort((a, b) => b.score - a.score);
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
    while (last.place - places[first].place > tuning.window) count(places[first++], -1);
    if (worth > best.worth + 1e-9) best = { start: places[first].place, worth };
  }
  return best;
}
