// The range's sequence and dot-brackets, in blocks that fit a page.
function bracketLines(stretch) {
  const states = stretch.states.map(({ pairs }) => {
    const marks = Array(stretch.length).fill(".");
    const inside = stretch.inside(pairs);
    const nested = new Set(nestedOf(inside));
    for (const pair of inside) {
      const [i, j, bracket] = pair;
      const kind = bracket || (nested.has(pair) ? 0 : 3);
      [marks[i - stretch.first], marks[j - stretch.first]] = data.brackets.map((each) => each[kind]);
    }
    return marks.join("");
  });
  return [data.sequence.slice(stretch.first - 1, stretch.last), ...states];
}

function copyButton(name, line) {
  const button = document.createElement("button");
  const words = `Copy ${name}`;
  button.textContent = words;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(line);
    } catch {
      // Browsers keep the clipboard from pages served over plain http.
      const field = Object.assign(document.createElement("textarea"), { value: line });
      button.after(field);
      field.select();
      document.execCommand("copy");
      field.remove();
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = words), 1500);
  });
  return button;
}

function showBrackets(stretch, perLine) {
  const lines = bracketLines(stretch);
  const indent = commas(stretch.last).length;
  const blocks = [];
  for (let at = 0; at < stretch.length; at += perLine) {
    const name = (row) => (row ? letterOf(row - 1) : commas(stretch.first + at)).padStart(indent);
    const block = document.createElement("pre");
    block.textContent = lines.map((line, row) => `${name(row)} ${line.slice(at, at + perLine)}`).join("\n");
    blocks.push(block);
  }
  document.getElementById("brackets").replaceChildren(...blocks);
  const buttons = lines.map((line, row) => copyButton(row ? `state ${letterOf(row - 1)}` : "the sequence", line));
  document.getElementById("copy").replaceChildren(...buttons);
}
