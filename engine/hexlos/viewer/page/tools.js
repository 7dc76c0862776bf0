// What a click does. A tool is named by the value of its radio button, and may have:
//
// - `click(id)`, for a click, a tap or Enter on a hex;
// - `pick(point)`, for a click or a tap anywhere;
// - `drag(point)`, to take a press over from panning and clicking. It returns nothing to decline,
//   or a stroke: `{ move(point), end(), cancel() }`. A second finger cancels the stroke and
//   pinches, and the middle button always pans. A point is `{ x, y, id }`, on the page.

const toggled = (ids, id) =>
  ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];

export const chosenTool = () => document.querySelector("[name=tool]:checked").value;

export function markingTools(viewer) {
  const tool = (changes) => ({
    click: (id) => viewer.change({ ...changes(id, viewer.view), cursor: id }),
  });
  return {
    observe: { click: (id) => viewer.lookFrom(id) },
    add: tool((id, { observers }) => ({ observers: toggled(observers, id) })),
    target: tool((id, { target }) => ({ target: id === target ? null : id })),
    smoke: tool((id, { smoke }) => ({ smoke: toggled(smoke, id) })),
  };
}

export function click(tool, id) {
  if (id !== null) tool.click?.(id);
}
