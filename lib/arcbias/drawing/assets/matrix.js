"use strict";

/** Make a table's buttons one stop for Tab. The arrow keys lead to the next button in their direction. */
function withArrowKeys(table) {
  const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  const makeTheStop = (stop) => table.querySelectorAll("button").forEach((button) => (button.tabIndex = button === stop ? 0 : -1));
  const placeOf = (button) => [button.closest("tr").rowIndex, button.closest("td").cellIndex];

  makeTheStop(table.querySelector("button"));
  table.onkeydown = (event) => {
    if (!STEPS[event.key] || event.altKey) return;
    event.preventDefault();
    const [[down, right], [row, column]] = [STEPS[event.key], placeOf(event.target)];
    // Most cells are empty, so a button beside the straight way is taken if none lies on it.
    const ahead = [...table.querySelectorAll("button")].map((button) => {
      const [rows, columns] = [placeOf(button)[0] - row, placeOf(button)[1] - column];
      return { button, along: rows * down + columns * right, aside: Math.abs(down ? columns : rows) };
    }).filter(({ along, aside }) => along > 0 && (down || !aside));
    const cost = ({ along, aside }) => 1000 * along + aside;
    const next = ahead.sort((one, other) => cost(one) - cost(other))[0]?.button;
    if (!next) return;
    makeTheStop(next);
    next.focus();
  };
}
