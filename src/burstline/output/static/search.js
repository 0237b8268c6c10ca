// Finding the words that a reader typed, in a report. `web/search.py` does the same for a dashboard.

const TERM = /["“”„«»]([^"“”„«»]+)["“”«»]|([^\s"“”„«»]+)/g;
// Only scripts with case get edges. The rest have no spaces, or join particles to their words.
const CASED = "[\\p{Ll}\\p{N}]";
const SHORT = 4; // letters. "war" begins too many other words.
const UNACCENTED = { œ: "oe", æ: "ae", ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", ς: "σ" };

export const folded = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}œæøłđıßς]/gu, (sign) => UNACCENTED[sign] ?? "");

function matcher(words, whole) {
  const before = new RegExp(`^${CASED}`, "u").test(words[0]) ? `(?<!${CASED})` : "";
  const after = whole && new RegExp(`${CASED}$`, "u").test(words.at(-1)) ? `(?!${CASED})` : "";
  const pattern = new RegExp(before + words.join("[^\\p{L}\\p{N}]+") + after, "u");
  return (text) => text.includes(words[0]) && pattern.test(text);
}

/** For each term of a query, a test of whether a text has it. `texts` are all that there are, folded. */
export function termTests(query, texts) {
  return [...folded(query).matchAll(TERM)].flatMap(([, quoted, bare]) => {
    const words = (quoted ?? bare).match(/[\p{L}\p{N}\p{So}]+/gu);
    if (!words) return [];
    const whole = matcher(words, true);
    return quoted || (words.at(-1).length <= SHORT && texts.some(whole)) ? whole : matcher(words, false);
  });
}
