"use strict";

// The part of the address after "#" holds the view. Controls only change it, and everything
// that is shown follows from it, so reload, Back and a mailed link agree.
const address = {
  watchers: [],

  values() {
    const text = location.hash.slice(1);
    return new URLSearchParams(text && !text.includes("=") ? { at: text } : text);
  },

  get(name) {
    return this.values().get(name);
  },

  // An empty value removes its name. `replace` adds no step for Back to undo.
  set(changes, { replace = false } = {}) {
    const values = this.values();
    for (const [name, value] of Object.entries({ at: null, ...changes })) {
      if (value) values.set(name, value);
      else values.delete(name);
    }
    if (`${values}` === `${this.values()}`) return;
    history[replace ? "replaceState" : "pushState"](null, "", `#${values}`);
    this.follow();
  },

  follow() {
    for (const watcher of this.watchers) watcher();
  },

  watch(watcher) {
    this.watchers.push(watcher);
  },
};

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const commas = new Intl.NumberFormat("en").format;

function goToPlace() {
  document.getElementById(address.get("at"))?.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const text = link.hash.slice(1);
  address.set(text.includes("=") ? Object.fromEntries(new URLSearchParams(text)) : { at: text });
  goToPlace();
});

for (const details of all("details[id]")) {
  const usual = details.open;
  const ask = (open) => address.set({ [details.id]: open === usual ? null : open ? "open" : "shut" });
  details.ask = ask;
  details.firstElementChild.addEventListener("click", (event) => {
    event.preventDefault();
    ask(!details.open);
  });
  address.watch(() => {
    const asked = address.get(details.id);
    details.open = asked ? asked === "open" : usual;
  });
}

addEventListener("hashchange", () => address.follow());
// After Back, a browser refills menus and boxes with what it remembers.
addEventListener("pageshow", () => address.follow());
addEventListener("beforeprint", () => all("details").forEach((each) => (each.open = true)));
addEventListener("afterprint", () => address.follow());
