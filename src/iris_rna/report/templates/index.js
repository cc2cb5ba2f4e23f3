const search = document.getElementById("search");

search.addEventListener("input", () =>
  address.set({ search: search.value, "rows-rnas": null }, { replace: true }),
);
address.watch(() => {
  const name = address.get("search") ?? "";
  if (search.value !== name) search.value = name;
  const words = name.toLowerCase().split(/\s+/);
  const keep = (row) => {
    const text = `${row.firstChild.textContent} ${row.lastChild.textContent}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  tables[0].filter = { name, keep };
});
