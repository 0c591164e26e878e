// Lays a graph out in columns from left to right. Operators take the even columns.
// An edge has a box in each column that it crosses, the last for its label, so nothing overlaps.

const operatorSize = { w: 148, h: 68 };
const labelWidth = 92;
const gap = { x: 20, y: 16 };
// What hangs off a side output gives way, so that the main line stays straight.
const weights = { main: 1000, side: 1 };

/**
 * Operators come after all that they read. Returns the size, a box for each
 * operator's id, and for each edge its boxes from sender to reader. A box's y is its middle.
 */
export function layOut(operators, edges, labelHeight) {
  const ranks = rank(operators, edges), columns = [], boxes = new Map();
  const add = (column, size, weight) => {
    const box = { ...size, column, weight, y: 0, before: [], after: [] };
    (columns[column] ??= []).push(box);
    return box;
  };
  const weightOf = (edge) => (edge.output ? weights.side : boxes.get(edge.from).weight);
  for (const { id } of operators) {
    const inputs = edges.filter((edge) => edge.to === id).map(weightOf);
    boxes.set(id, add(2 * ranks.get(id), operatorSize, inputs.length ? Math.max(...inputs) : weights.main));
  }
  const routes = edges.map((edge) => {
    const route = [boxes.get(edge.from)], end = boxes.get(edge.to);
    for (let column = route[0].column + 1; column < end.column; column++) {
      route.push(add(column, { w: column % 2 ? labelWidth : operatorSize.w, h: column === end.column - 1 ? labelHeight(edge) : 0 }, weightOf(edge)));
    }
    route.push(end);
    route.slice(1).forEach((box, i) => {
      box.before.push(route[i]);
      route[i].after.push(box);
    });
    return route;
  });
  untangle(columns);
  for (const side of ["before", "after", "before", "after", "before"]) {
    for (const column of side === "before" ? columns : columns.toReversed()) place(column, side);
  }
  return { ...measure(columns), boxes, routes };
}

/** Each operator goes as far left as it can, and then moves up to its nearest reader. */
function rank(operators, edges) {
  const ranks = new Map();
  for (const { id } of operators) ranks.set(id, Math.max(0, ...edges.filter((edge) => edge.to === id).map((edge) => ranks.get(edge.from) + 1)));
  for (const { id } of operators.toReversed()) {
    const readers = edges.filter((edge) => edge.from === id).map((edge) => ranks.get(edge.to) - 1);
    if (readers.length) ranks.set(id, Math.min(...readers));
  }
  return ranks;
}

function mean(boxes, value) {
  return boxes.reduce((sum, box) => sum + value(box) * box.weight, 0) / boxes.reduce((sum, box) => sum + box.weight, 0);
}

/** Sorts each column by where its boxes' neighbours are, which removes most crossings. */
function untangle(columns) {
  const number = (column) => column.forEach((box, i) => { box.order = (i + 0.5) / column.length; });
  columns.forEach(number);
  for (const side of ["before", "after", "before", "after", "before"]) {
    for (const column of side === "before" ? columns : columns.toReversed()) {
      for (const box of column) box.wish = box[side].length ? mean(box[side], (other) => other.order) : box.order;
      number(column.sort((a, b) => (Math.abs(a.wish - b.wish) > 1e-9 ? a.wish - b.wish : b.weight - a.weight)));
    }
  }
}

/** Puts each box level with its neighbours. Boxes that would overlap move as one block. */
function place(column, side) {
  const blocks = [];
  let stacked = 0;
  for (const box of column) {
    box.offset = stacked + box.h / 2;
    stacked += box.h + gap.y;
    box.wish = (box[side].length ? mean(box[side], (other) => other.y) : box.y) - box.offset;
    let block = [box];
    while (blocks.length && mean(blocks.at(-1), (b) => b.wish) > mean(block, (b) => b.wish)) block = [...blocks.pop(), ...block];
    blocks.push(block);
  }
  for (const block of blocks) {
    const top = mean(block, (box) => box.wish);
    for (const box of block) box.y = top + box.offset;
  }
}

/** Sets each box's x, with more room where edges are steep, and moves the whole to the origin. */
function measure(columns) {
  const all = columns.flat(), top = Math.min(...all.map((box) => box.y - box.h / 2));
  let width = 0;
  for (const column of columns) {
    const climb = Math.max(0, ...column.flatMap((box) => box.before.map((other) => Math.abs(other.y - box.y))));
    if (width) width += Math.round(gap.x + Math.min(climb / 4, 50));
    for (const box of column) box.x = width;
    width += column[0].w;
  }
  for (const box of all) box.y = Math.round(box.y - top);
  return { width, height: Math.max(...all.map((box) => box.y + box.h / 2)) };
}
