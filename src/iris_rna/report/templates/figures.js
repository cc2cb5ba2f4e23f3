const PNG_DPI = 300;
const POINTS_PER_INCH = 72;

async function unpack(canvas) {
  const bytes = Uint8Array.from(atob(canvas.dataset.packed), (letter) => letter.charCodeAt(0));
  delete canvas.dataset.packed;
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  canvas.innerHTML = await new Response(stream).text();
  showLayer(canvas);
  markHelices();
}

function showLayer(canvas) {
  const shown = [`layer-${canvas.dataset.layer}`];
  if (canvas.classList.contains("enlarged")) shown.push("layer-small-letters");
  for (const layer of canvas.querySelectorAll("[class^=layer-]")) {
    layer.style.display = shown.includes(layer.getAttribute("class")) ? "inline" : "none";
  }
  const svg = canvas.querySelector("svg");
  svg?.style.setProperty("--points", svg.viewBox.baseVal.width);
}

// The figure as it is shown, without what only the page needs.
function standalone(figure) {
  const svg = figure.querySelector("svg").cloneNode(true);
  svg.removeAttribute("style");
  for (const group of svg.querySelectorAll("g")) {
    if (group.matches(".hotspots") || group.style.display === "none") group.remove();
  }
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function asPng(figure) {
  const { width, height } = figure.querySelector("svg").viewBox.baseVal;
  const image = new Image();
  image.src = URL.createObjectURL(standalone(figure));
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = Math.round((width * PNG_DPI) / POINTS_PER_INCH);
  canvas.height = Math.round((height * PNG_DPI) / POINTS_PER_INCH);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function download(figure, format) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(format === "png" ? await asPng(figure) : standalone(figure));
  link.download = `${figure.dataset.name}.${format}`;
  link.click();
}

async function copy(button) {
  const line = button.closest(".brackets").querySelectorAll("code")[button.dataset.copy];
  try {
    await navigator.clipboard.writeText(line.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages served over plain http.
    getSelection().selectAllChildren(line);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", ({ target }) => {
  const figure = target.closest("figure");
  if ("copy" in target.dataset) copy(target);
  if ("download" in target.dataset) download(figure, target.dataset.download);
  if ("enlarge" in target.dataset) {
    const canvas = figure.querySelector(".canvas");
    target.ariaPressed = canvas.classList.toggle("enlarged");
    showLayer(canvas);
    canvas.scrollLeft = (canvas.scrollWidth - canvas.clientWidth) / 2;
  }
});
document.addEventListener("change", ({ target }) => {
  const stretch = target.closest(".stretch");
  for (const menu of stretch.querySelectorAll("select")) menu.value = target.value;
  for (const canvas of stretch.querySelectorAll(".canvas")) {
    canvas.dataset.layer = target.value;
    showLayer(canvas);
  }
});
for (const domain of document.querySelectorAll("details")) {
  domain.addEventListener("toggle", () => domain.querySelectorAll("[data-packed]").forEach(unpack));
}
document.querySelectorAll(".canvas").forEach(showLayer);
