// Draws a distribution's curve as its three boxes change. The server reads what is saved.
for (const item of document.querySelectorAll(".item[data-axis]")) {
  const [LEFT, RIGHT, TOP, BOTTOM] = [58, 404, 12, 214]; // the frame of parts/chart.html
  const boxes = [...item.querySelectorAll(".answer input")];
  const warning = item.querySelector("[data-says=out-of-order]");
  const scaled = item.dataset.axis === "log" ? Math.log : Number;
  const [lower, upper] = item.dataset.range.split(" ").map((bound) => scaled(bound));
  const positionOf = (box) => (scaled(box.type === "date" ? box.valueAsNumber / 1000 : numberIn(box)) - lower) / (upper - lower);

  const draw = () => {
    const [low, middle, high] = boxes.map(positionOf);
    warning.hidden = !(low > middle || middle > high);
    // Each line goes on to 0 or to 1, which is a quarter as far again.
    const corners = [[low - (middle - low) / 4, 0], [middle, 0.5], [high + (high - middle) / 4, 1]];
    const levelAt = (position) => {
      if (position >= corners[2][0] || position < corners[0][0]) return Number(position >= middle);
      const [[x, y], [nextX, nextY]] = position < middle ? corners : corners.slice(1);
      return y + ((nextY - y) * (position - x)) / (nextX - x);
    };
    const marks = warning.hidden && Number.isFinite(low + middle + high) ? 200 : 0;
    const points = Array.from({ length: marks }, (_, mark) => (mark + 0.5) / marks).map(
      (position) => `${LEFT + position * (RIGHT - LEFT)} ${BOTTOM + levelAt(position) * (TOP - BOTTOM)}`,
    );
    item.querySelector(".chart .line").setAttribute("d", marks ? `M${points.join("L")}` : "");
  };

  boxes.forEach((box) => box.addEventListener("input", draw));
  warning.querySelector("button").addEventListener("click", () => {
    const filled = boxes.filter((box) => box.value);
    const ordered = filled.toSorted((a, b) => positionOf(a) - positionOf(b)).map((box) => box.value);
    filled.forEach((box, index) => (box.value = ordered[index]));
    boxes[0].dispatchEvent(new Event("input", { bubbles: true }));
    boxes[0].focus();
  });
}
