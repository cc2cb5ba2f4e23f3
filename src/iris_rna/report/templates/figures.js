// Zooming a figure. Its zoom is in the address, under its id.
const MOST_ZOOM = 32;
const PIXELS_PER_POINT = 1.84;

function centreOn(shape) {
  const canvas = shape.closest(".canvas");
  const [inner, outer] = [shape, canvas].map((each) => each.getBoundingClientRect());
  canvas.scrollBy(
    (inner.left + inner.right - outer.left - outer.right) / 2,
    (inner.top + inner.bottom - outer.top - outer.bottom) / 2,
  );
}

// The middle of a drawing is often an empty loop, so a zoom heads for something that is drawn.
function landmark(canvas) {
  const frame = canvas.getBoundingClientRect();
  const distance = (shape) => {
    const { left, right, top, bottom } = shape.getBoundingClientRect();
    return Math.hypot(left + right - frame.left - frame.right, top + bottom - frame.top - frame.bottom);
  };
  const picked = shapesOf(address.get("mark") ?? "").find((each) => canvas.contains(each));
  const shapes = all(".landmark", canvas).map((each) => [distance(each), each]);
  return picked ?? shapes.sort(([a], [b]) => a - b)[0]?.[1];
}

// As shares of the whole figure.
const middleShown = (canvas) => [
  (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth,
  (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight,
];

const zoomOf = (figure) => Math.min(Math.max(Number(address.get(figure.id)) || 1, 1), MOST_ZOOM);

function showZoom(figure) {
  const canvas = figure.querySelector(".canvas");
  const svg = canvas.querySelector("svg");
  const zoom = svg ? zoomOf(figure) : 1;
  for (const button of all("button", figure)) button.disabled = !svg;
  if (!svg) return;
  figure.querySelector("[data-zoom='0.5']").disabled = zoom === 1;
  if (svg.zoom === zoom) return;
  svg.zoom = zoom;
  const [x, y] = zoom > 1 ? middleShown(canvas) : [];
  canvas.classList.toggle("zoomed", zoom > 1);
  svg.style.setProperty("--width", `${svg.viewBox.baseVal.width * PIXELS_PER_POINT}px`);
  svg.style.setProperty("--zoom", zoom);
  if (zoom === 1) return;
  canvas.scrollTo(
    x * canvas.scrollWidth - canvas.clientWidth / 2,
    y * canvas.scrollHeight - canvas.clientHeight / 2,
  );
  const shape = landmark(canvas);
  if (shape) centreOn(shape);
}

for (const figure of all("figure")) {
  const canvas = figure.querySelector(".canvas");
  figure.addEventListener("click", ({ target }) => {
    if (target.dataset.download) download(figure, target.dataset.download);
    if (!target.dataset.zoom) return;
    const zoom = Math.min(zoomOf(figure) * target.dataset.zoom, MOST_ZOOM);
    address.set({ [figure.id]: zoom > 1 && zoom }, { replace: true });
  });
  canvas.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
    if (buttons === 1 && pointerType === "mouse") canvas.scrollBy(-movementX, -movementY);
  });
}
