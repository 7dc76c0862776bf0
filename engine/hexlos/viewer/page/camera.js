// Which part of the page is on the screen.

const CLOSEST = 160;
const FIT_MARGIN = 24;
/** The pixels at the sides, and at the top and bottom, where buttons may cover a mark. */
const RIM = [24, 60];

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Camera {
  /** The page point in the middle of the screen, and CSS pixels from one hex to the next. */
  x = 0;
  y = 0;
  pitch = 1;
  width = 1;
  height = 1;
  /** Until the user moves it, the camera follows the window's size. */
  fitted = true;
  /** The page box of the map. */
  bounds = [0, 0, 1, 1];

  resize(width, height) {
    [this.width, this.height] = [width, height];
    if (this.fitted) this.fit();
  }

  fit() {
    const [left, top, right, bottom] = this.bounds;
    this.moveTo((left + right) / 2, (top + bottom) / 2, this.#fittingPitch());
    this.fitted = true;
  }

  /** The middle of the screen stays on the map, so that the map cannot be lost. */
  moveTo(x, y, pitch = this.pitch) {
    const [left, top, right, bottom] = this.bounds;
    this.x = clamp(x, left, right);
    this.y = clamp(y, top, bottom);
    this.pitch = this.#allowed(pitch);
    this.fitted = false;
  }

  pan(right, down) {
    this.moveTo(this.x - right / this.pitch, this.y - down / this.pitch);
  }

  /** The point under this screen position stays there. */
  zoom(factor, screenX = this.width / 2, screenY = this.height / 2) {
    const [x, y] = this.toPage(screenX, screenY);
    const pitch = this.#allowed(this.pitch * factor);
    const shrink = this.pitch / pitch;
    this.moveTo(x + (this.x - x) * shrink, y + (this.y - y) * shrink, pitch);
  }

  /** Pans just far enough to bring a page point well inside the screen. */
  reveal(x, y) {
    if (this.fitted) return;
    const [reachX, reachY] = [this.width, this.height].map((side) => (0.42 * side) / this.pitch);
    this.moveTo(clamp(this.x, x - reachX, x + reachX), clamp(this.y, y - reachY, y + reachY));
  }

  /** Unless all these page points are on the screen, centres them, and zooms out as far as needed. */
  include(points) {
    const [room, middle] = [this.#room, [this.x, this.y]];
    const shows = (point) => point.every((n, i) => 2 * Math.abs(n - middle[i]) * this.pitch <= room[i]);
    if (this.fitted || points.every(shows)) return;
    const spans = [0, 1].map((i) => {
      const values = points.map((point) => point[i]).sort((a, b) => a - b);
      return [values[0], values.at(-1)];
    });
    const pitches = spans.map(([least, most], i) => room[i] / (most - least));
    this.moveTo(...spans.map(([least, most]) => (least + most) / 2), Math.min(this.pitch, ...pitches));
  }

  /** Keeps the middle, and zooms out as far as is needed to show these page points. */
  zoomOutTo(points) {
    const [room, middle] = [this.#room, [this.x, this.y]];
    const pitches = points.flatMap((point) => point.map((n, i) => room[i] / Math.abs(2 * (n - middle[i]))));
    if (!this.fitted) this.moveTo(...middle, Math.min(this.pitch, ...pitches));
  }

  /** The width and height in which no button covers a mark. */
  get #room() {
    return [this.width, this.height].map((side, i) => Math.max(side - 2 * RIM[i], side / 2));
  }

  toScreen(x, y) {
    return [
      (x - this.x) * this.pitch + this.width / 2,
      (y - this.y) * this.pitch + this.height / 2,
    ];
  }

  toPage(x, y) {
    return [
      (x - this.width / 2) / this.pitch + this.x,
      (y - this.height / 2) / this.pitch + this.y,
    ];
  }

  /** The page box on the screen. */
  get box() {
    return [...this.toPage(0, 0), ...this.toPage(this.width, this.height)];
  }

  #allowed(pitch) {
    return clamp(pitch, this.#fittingPitch() / 2, CLOSEST);
  }

  #fittingPitch() {
    const [left, top, right, bottom] = this.bounds;
    const room = (side) => Math.max(side - FIT_MARGIN, 1);
    return Math.min(room(this.width) / (right - left), room(this.height) / (bottom - top), CLOSEST);
  }
}
