const tip = document.getElementById("tip");
let pointed = null;
let pinned = null;

const helixAt = (event) => event.target.closest?.("[data-helix]")?.dataset.helix ?? null;

function markHelices() {
  for (const each of document.querySelectorAll(".marked")) each.classList.remove("marked");
  for (const number of [pointed, pinned].filter(Boolean)) {
    const places = document.querySelectorAll(`[data-helix="${number}"]`);
    for (const each of places) each.classList.add("marked");
  }
}

function helixLines(number) {
  const cells = [...document.getElementById(`helix-${number}`).cells];
  const [, left, right, pairs, probability, readFree, reads, states] = cells.map((cell) =>
    cell.textContent.trim(),
  );
  return [
    `Helix ${number}: ${left} / ${right}`,
    `Pairs: ${pairs}`,
    `Probability: ${probability}${readFree && ` (${readFree} without reads)`}`,
    `Reads: ${reads || "not stored"}`,
    `In states: ${states}`,
  ];
}

function domainLines(number) {
  return [...document.querySelector(`#domain-${number} summary`).children].map((e) => e.textContent);
}

function point(event, x, y) {
  const helix = helixAt(event);
  const domain = event.target.dataset?.domain;
  if (helix !== pointed) {
    pointed = helix;
    markHelices();
  }
  // A row of the table already says all that the tip would.
  tip.hidden = !(helix || domain) || event.target.closest("tr") !== null;
  if (tip.hidden) return;
  tip.textContent = (helix ? helixLines(helix) : domainLines(domain)).join("\n");
  tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${y + tip.offsetHeight + 24 > innerHeight ? y - tip.offsetHeight - 14 : y + 14}px`;
}

document.addEventListener("mousemove", (event) => point(event, event.clientX, event.clientY));
document.addEventListener("focusin", (event) => {
  const box = event.target.getBoundingClientRect();
  point(event, box.left, box.bottom);
});
document.addEventListener("scroll", () => (tip.hidden = true));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  pinned = null;
  markHelices();
});
document.addEventListener("click", (event) => {
  const helix = helixAt(event);
  if (helix) {
    pinned = helix === pinned ? null : helix;
    markHelices();
  }
  const domain = event.target.dataset.domain;
  const target = domain ? `#domain-${domain}` : event.target.closest("a")?.hash;
  if (domain) location.hash = target;
  openDomain(target);
});

function openDomain(hash) {
  const domain = /^#domain-\d+$/.test(hash) && document.querySelector(hash);
  if (!domain) return;
  domain.open = true;
  domain.scrollIntoView();
}

addEventListener("hashchange", () => openDomain(location.hash));
openDomain(location.hash);
