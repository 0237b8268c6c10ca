// A report's download, made in the browser.

// What a spreadsheet would run as a formula. A plain negative number, as in some ids, is harmless.
const FORMULA = /^(?!-\d+$)(\s*[=+\-@]|[\t\r])/;

function cell(value) {
  const text = String(value ?? "");
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** It begins with a byte-order mark, by which Excel knows UTF-8. */
export function postsCsv(event, posts) {
  const rows = posts.map((post) => [event.id, post.id, post.time, post.author, post.text, post.url].map(cell));
  const lines = [["event_id", "post_id", "time", "author", "text", "link"], ...rows].map((row) => `${row}\n`);
  return new Blob(["\ufeff", ...lines], { type: "text/csv;charset=utf-8" });
}
