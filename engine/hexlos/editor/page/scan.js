// The scan of the paper map, and lining it up by the centres of two hexes.

import { byId } from "../viewer/dom.js";
import { chosenTool } from "../viewer/tools.js";

/** Two clicks nearer than this, in pixels of the scan, would fix no scale. */
const LEAST_APART = 8;

export async function addScan(viewer, tools, draft) {
  const { stage } = viewer;
  const image = await draft.fetchScan();
  const { scan } = draft.state;
  /** From the scan's pixels to the page, if it has been lined up. */
  const linedUp = () => draft.state.line_ups[scan] && new DOMMatrix(draft.state.line_ups[scan]);
  let picks = [];
  const liningUp = () => chosenTool() === "align";

  function showStep() {
    const { map } = viewer;
    byId("lining-up").hidden = !liningUp();
    stage.withMarks = !liningUp();
    byId("pick-step").textContent = `${picks.length + 1} of 2.`;
    byId("pick-label").value = map.label(map.present[picks.length ? "lastIndexOf" : "indexOf"](1));
    stage.redraw();
  }

  async function pick(point) {
    const pixel = fitted(image, viewer.map).inverse().transformPoint(point);
    const { id } = await viewer.server.askPatiently({ op: "hex", hex: byId("pick-label").value });
    const [x, y] = viewer.map.centre(id);
    const [first] = picks;
    if (first && (first.id === id || apart(first.pixel, pixel).length < LEAST_APART))
      throw new Error("pick a second hex, far from the first");
    picks.push({ id, pixel, page: { x, y } });
    if (first) {
      const { a, b, c, d, e, f } = joining(...picks);
      await draft.ask("line_up", { scan, matrix: [a, b, c, d, e, f] });
      document.querySelector("[name=tool][value=level]").click();
    }
    draft.refusal = null;
    draft.onChange();
    showStep();
  }

  tools.align = { pick: (point) => pick(point).catch((error) => draft.refuse(error.message)) };
  for (const radio of document.getElementsByName("tool"))
    radio.addEventListener("change", () => showStep((picks = [])));
  // The scan has labels of its own.
  const strength = byId("scan-strength");
  strength.oninput = () => stage.ground.setLabels(strength.valueAsNumber === 0);
  strength.oninput();
  byId("scan").hidden = false;
  if (!linedUp()) byId("line-up").click();

  // While lining up, the scan is shown alone and whole. Otherwise its ink darkens the hexes.
  stage.layers.unshift((context, camera) => {
    const shown = (!liningUp() && linedUp()) || fitted(image, viewer.map);
    const toScreen = new DOMMatrix().translate(...camera.toScreen(0, 0)).scale(camera.pitch).multiply(shown);
    if (liningUp()) context.clearRect(0, 0, camera.width, camera.height);
    else context.globalAlpha = strength.valueAsNumber;
    context.globalCompositeOperation = "multiply";
    context.imageSmoothingQuality = "high";
    context.setTransform(context.getTransform().multiply(toScreen));
    context.drawImage(image, 0, 0);
    for (const { pixel } of picks) {
      context.beginPath();
      context.arc(pixel.x, pixel.y, 6 / toScreen.a, 0, 2 * Math.PI);
      Object.assign(context, { fillStyle: "#b8167a" }).fill();
    }
  });
  stage.redraw();
}

function apart(from, to) {
  const [x, y] = [to.x - from.x, to.y - from.y];
  return { length: Math.hypot(x, y), degrees: (Math.atan2(y, x) * 180) / Math.PI };
}

/** The move, turn and scale that put two pixels on two page points. */
function joining(a, b) {
  const [onScan, onPage] = [apart(a.pixel, b.pixel), apart(a.page, b.page)];
  return new DOMMatrix()
    .translate(a.page.x, a.page.y)
    .rotate(onPage.degrees - onScan.degrees)
    .scale(onPage.length / onScan.length)
    .translate(-a.pixel.x, -a.pixel.y);
}

/** The whole scan within the map's bounds, where the camera can reach all of it. */
function fitted({ width, height }, { bounds: [left, top, right, bottom] }) {
  return new DOMMatrix()
    .translate((left + right) / 2, (top + bottom) / 2)
    .scale(Math.min((right - left) / width, (bottom - top) / height))
    .translate(-width / 2, -height / 2);
}
