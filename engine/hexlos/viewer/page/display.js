// Puts a viewer's map, view and answers on the stage and in the panel.

import { unpack } from "./api.js";
import { exposureColours, terrainColours, withViewshed } from "./colours.js";
import { showLegend } from "./legend.js";
import { showLine } from "./line.js";
import * as panel from "./panel.js";
import { hasReach } from "./requests.js";
import { showRule } from "./rule.js";
import { offerSettings, showSettings } from "./settings.js";

const colouring = (view) => `${view.show} ${view.dead}`;

/** As bits by id. A question with an area is answered with its dead ground; the rest is seen. */
function viewshedOf({ answer, asked }, dead) {
  if (!answer) return null;
  const [bits, area] = [unpack(answer.bits), answer.area_bits && unpack(answer.area_bits)];
  const unasked = [asked.within && "outside the zone", hasReach(asked) && "out of reach"];
  const seen = area ? area.map((byte, i) => byte & ~bits[i]) : bits;
  return { seen, area, dead: dead && Boolean(area), unasked: unasked.filter(Boolean).join(", or ") };
}

export class Display {
  #viewer;
  #exposure = { answer: null, counts: null };
  /** The colours under the viewshed, and what they were made from. */
  #base = { source: null, colours: null };
  #shown = null;

  constructor(viewer) {
    this.#viewer = viewer;
  }

  showMap() {
    const { info, drawing, map, stage, view, queries } = this.#viewer;
    stage.marks = { ...stage.marks, view };
    this.#base.source = this.#shown = null;
    panel.showFile(info, map, drawing);
    showRule(info.rules, drawing.rule);
    offerSettings(map, info.rules);
    this.showView();
    if (!queries.line.answer) this.showLine(); // else it stands as drawn, from its own map
    this.showCommanding();
  }

  showView() {
    const viewer = this.#viewer;
    showSettings(viewer.view);
    panel.showChips(viewer.map, viewer.view, (changes) => viewer.change(changes));
    panel.showClear(viewer.view, viewer.canRestore);
    if (colouring(viewer.view) !== this.#shown) this.showColours();
  }

  showCursor() {
    const { map, view } = this.#viewer;
    panel.showHex(map, view.cursor, this.#exposure.counts);
  }

  showSeen() {
    const { info, queries, view } = this.#viewer;
    panel.showSeen(queries.viewshed, info.hexes, view.dead);
  }

  /** Until the exposure is known, the terrain is shown. */
  showColours() {
    const { map, view, stage, queries } = this.#viewer;
    const { answer } = queries.exposure;
    if (answer !== this.#exposure.answer)
      this.#exposure = { answer, counts: answer && unpack(answer.exposure, Int32Array) };
    const heat = view.show === "exposure" ? this.#exposure.counts : null;
    if (this.#base.source !== (heat ?? map)) {
      const colours = heat ? exposureColours(map, heat) : terrainColours(map);
      this.#base = { source: heat ?? map, colours };
    }
    this.#shown = colouring(view);
    const viewshed = viewshedOf(queries.viewshed, view.dead);
    const { colours } = this.#base;
    stage.ground.setColours(viewshed ? withViewshed(colours, viewshed, !heat) : colours, !heat);
    showLegend(map, heat, viewshed);
    this.showSeen();
    this.showCursor();
    stage.redraw();
  }

  showLine() {
    const { map, info, stage, queries } = this.#viewer;
    const { answer: sight, asked } = queries.line;
    stage.marks.line = sight && {
      sight,
      from: asked.from_id,
      to: asked.to_id,
      smoke: asked.overlay?.opaque_id ?? [],
      clouds: new Map(asked.overlay?.smoke_id),
    };
    showLine(map, info, stage.marks.line);
    stage.redraw();
  }

  showCommanding() {
    const { map, stage, queries } = this.#viewer;
    const { ids = [], counts } = queries.commanding.answer ?? {};
    stage.marks.ranked = ids;
    panel.showCommanding(map, ids, counts, queries.commanding.asked?.within, (id) => {
      stage.moveCamera((camera) => camera.include([map.centre(id)]));
      this.#viewer.lookFrom(id);
    });
    stage.redraw();
  }
}
