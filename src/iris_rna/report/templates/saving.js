// Saving a figure as it is shown.
const PNG_DPI = 300;
const POINTS_PER_INCH = 72;
const METRES_PER_INCH = 0.0254;
const PNG_HEADER_BYTES = 33;

function standalone(figure) {
  const svg = figure.querySelector("svg").cloneNode(true);
  svg.removeAttribute("style");
  for (const each of all(".hotspots, .brush", svg)) each.remove();
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

function crc32(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

// A canvas writes no pHYs chunk, and without one a journal's checks read 72 dpi.
function withResolution(png) {
  const chunk = new Uint8Array(21);
  const numbers = new DataView(chunk.buffer);
  numbers.setUint32(0, 9);
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  for (const at of [8, 12]) numbers.setUint32(at, Math.round(PNG_DPI / METRES_PER_INCH));
  chunk[16] = 1; // per metre
  numbers.setUint32(17, crc32(chunk.subarray(4, 17)));
  const parts = [png.slice(0, PNG_HEADER_BYTES), chunk, png.slice(PNG_HEADER_BYTES)];
  return new Blob(parts, { type: "image/png" });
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
  return withResolution(await new Promise((resolve) => canvas.toBlob(resolve)));
}

async function download(figure, format) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(format === "png" ? await asPng(figure) : standalone(figure));
  link.download = `${figure.dataset.name.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(-150)}.${format}`;
  link.click();
}
