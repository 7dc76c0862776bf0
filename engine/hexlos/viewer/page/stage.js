// The canvas and its camera: draws the ground and the marks, at most once a frame.

import { Camera } from "./camera.js";
import { Ground } from "./ground.js";
import { drawMarks } from "./marks.js";
import { showScale } from "./panel.js";

/** Detail is drawn once the camera has been still for this long. */
const SETTLE_MS = 150;

export class Stage {
  camera = new Camera();
  /** What `drawMarks` takes. */
  marks = null;
  withMarks = true;
  /** Nothing is drawn until the first view is known, since the ground would be drawn in vain. */
  #started = false;
  /** Functions of the context and the camera, which draw between the ground and the marks. */
  layers = [];
  /** Called when the camera has moved, and after each frame. */
  onMove = () => {};
  onDrawn = () => {};
  #frame = null;
  #settling = null;

  constructor(canvas) {
    this.canvas = canvas;
    const resize = () => this.camera.resize(canvas.clientWidth, canvas.clientHeight);
    resize();
    new ResizeObserver(() => this.ground && this.moveCamera(resize)).observe(canvas);
  }

  get moving() {
    return this.#settling !== null;
  }

  /** The hex in the middle of the screen stays there, even if the map has grown around it. */
  setMap(map) {
    const { camera, canvas, map: old } = this;
    const middle = old?.idAt(camera.x, camera.y) ?? null;
    const same = middle === null ? null : map.idOf(old.label(middle));
    Object.assign(this, { map, ground: new Ground(map, this.ground?.withLabels ?? true) });
    camera.bounds = map.bounds;
    camera.resize(canvas.clientWidth, canvas.clientHeight);
    if (camera.fitted) return;
    const [[x0, y0], [x1, y1]] =
      same === null ? [[0, 0], [0, 0]] : [old.centre(middle), map.centre(same)];
    camera.moveTo(camera.x + x1 - x0, camera.y + y1 - y0);
  }

  moveCamera(move) {
    const before = this.camera.box.join();
    move(this.camera);
    if (this.camera.box.join() === before) return;
    if (!this.#started) return;
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = null;
      this.redraw();
    }, SETTLE_MS);
    this.onMove();
    this.redraw();
  }

  start() {
    this.#started = true;
    this.redraw();
  }

  redraw() {
    this.canvas.ariaBusy = "true";
    if (!this.#started) return;
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#draw();
      this.onDrawn();
    });
  }

  #draw() {
    const { canvas, camera, ground, map } = this;
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (!width || !height) return;
    const context = Object.assign(canvas, { width, height }).getContext("2d");
    context.scale(width / camera.width, height / camera.height);
    ground.draw(context, camera, this.moving);
    for (const draw of this.layers) {
      context.save();
      draw(context, camera);
      context.restore();
    }
    if (this.withMarks) ground.drawTextsOver(context, camera, drawMarks(context, map, camera, this.marks));
    showScale(map, camera);
  }
}
