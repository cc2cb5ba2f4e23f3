const table = tables.get(document.getElementById("rnas"));
const [search, more, count] = ["search", "more", "count"].map((id) => document.getElementById(id));
const pageSize = table.limit;

table.onShow = (found) => {
  const shown = Math.min(found, table.limit);
  count.textContent = `Showing ${shown.toLocaleString("en")} of ${found.toLocaleString("en")}`;
  more.hidden = shown === found;
};
search.addEventListener("input", () => {
  const words = search.value.toLowerCase().split(/\s+/);
  table.keep = (row) => {
    const text = `${row.firstChild.textContent} ${row.lastChild.textContent}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  table.limit = pageSize;
  table.show();
});
more.addEventListener("click", () => {
  table.limit += pageSize;
  table.show();
});
table.show();
