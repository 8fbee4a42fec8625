// The space-time diagram: a column for each process, and a row for each step.

class Diagram {
  /** `jump` is called with the step whose row is clicked. */
  constructor(run, jump) {
    this.run = run;
    this.box = byId("diagram");
    const em = (this.em = parseFloat(getComputedStyle(this.box).fontSize));
    const count = (this.count = run.size + run.world.resource);
    const words = run.frames.map(({ event }) => wordFor(event).length);
    const wanted = em * (1.6 + 0.5 * clamp(6, Math.max(...words), 16));
    this.left = em * (1.5 + 0.45 * String(run.length).length);
    const room = this.box.clientWidth - this.left;
    this.margin = room - wanted >= count * 1.05 * em ? wanted : 0.3 * em;
    this.gap = Math.max(0.98 * em, (room - this.margin) / count);
    this.right = this.left + count * this.gap;
    this.width = Math.floor(this.right + this.margin);
    this.head = 2.3 * em;
    const row = (this.box.clientHeight - this.head) / (run.length + 1.7);
    this.row = run.recorded ? clamp(1.55 * em, row, 3 * em) : 1.9 * em;
    this.height = Math.max(this.y(run.length + 1.1), this.box.clientHeight - this.head - 1);
    this.dot = clamp(0.22 * em, 0.12 * this.gap, 0.36 * em);

    this.cursor = svg("rect", { class: "cursor", width: this.width, height: this.row, rx: 6 });
    this.veil = svg("rect", { class: "veil", width: this.width, height: this.height });
    const rows = byId("rows");
    build(rows, { width: this.width, height: this.height }, []);
    rows.onclick = ({ clientY }) => {
      const step = Math.floor((clientY - rows.getBoundingClientRect().top) / this.row);
      jump(clamp(0, step, run.length));
    };
    const lanes = [...Array(count).keys()];
    fill(
      rows,
      this.drawLoop(),
      this.cursor,
      lanes.map((lane) => this.drawLane(lane)),
      run.flights.map((flight) => this.drawFlight(flight)),
      run.frames.map((frame, step) => this.drawStep(frame, step)),
      this.veil,
    );
    build(byId("lanes"), { width: this.width, height: this.head }, []);
    fill(byId("lanes"), lanes.map((lane) => this.drawName(lane)));
  }

  x(lane) {
    return this.left + (lane + 0.5) * this.gap;
  }

  y(step) {
    return (step + 0.5) * this.row;
  }

  /** The steps to come are dimmed, or with `secret` hidden. */
  show(at, secret) {
    this.cursor.setAttribute("y", this.y(at - 0.5));
    this.veil.setAttribute("y", this.y(at + 0.5));
    this.veil.classList.toggle("secret", secret);
    reveal(this.box, this.y(at - 2.5), this.head + this.y(at + 2.5));
  }

  drawName(lane) {
    const name = clipped(this.run.name(lane), Math.max(2, Math.floor(this.gap / (0.5 * this.em))));
    const size = Math.min(1.1 * this.em, (1.45 * this.gap) / Math.max(2.2, name.length));
    return svg("text", { x: this.x(lane), y: this.head / 2, "font-size": size }, name);
  }

  /** One segment for each stretch in which the process looks the same. */
  drawLane(lane) {
    const stretches = [];
    this.run.frames.forEach(({ views }, step) => {
      const style = views[lane] ? classes(...looksOf(views[lane])) : "up";
      if (style !== stretches.at(-1)?.style) stretches.push({ style, top: step ? this.y(step) : 0 });
    });
    const x = this.x(lane);
    return stretches.map(({ style, top }, i) =>
      svg("path", {
        class: `lane ${style}`,
        d: `M${x} ${top}V${stretches[i + 1]?.top ?? this.y(this.run.length + 1)}`,
      }),
    );
  }

  drawFlight({ from, to, sent, ended, fate, message }) {
    const { run, em } = this;
    const start = { x: this.x(from), y: this.y(sent) };
    const aim = { x: this.x(to), y: this.y(ended ?? run.length + 1) };
    // The link from the last column to the first leaves on the right and returns on the left.
    const wraps = !run.world.mesh && from === run.size - 1 && to === 0;
    const shift = wraps ? run.size * this.gap : 0;
    aim.x += shift;
    const short = fate === undefined || fate === "lost";
    const full = distance(start, aim) || 1;
    const end = short ? { x: between(start, aim, 0.42).x, y: aim.y } : between(start, aim, 1 - (this.dot + 1) / full);
    const pieces = [[start, end]];
    if (wraps && !short) {
      const seam = between(start, aim, 0.5);
      const back = ({ x, y }) => ({ x: x - shift, y });
      pieces.splice(0, 1, [start, seam], [back(seam), back(end)]);
    }
    const [tail, tip] = pieces.at(-1);
    const label = clipped(message.label ?? "", Math.floor(this.gap / (0.62 * em)));
    const place = between(...pieces[0], wraps && !short ? 0.6 : 0.45);
    const bow = from === to && !wraps ? `Q${start.x + 0.4 * this.gap} ${(start.y + tip.y) / 2} ` : "L";
    return svg(
      "g",
      { class: classes("flight", message.look, fate ?? "pending") },
      svg("title", {}, `${message.text} from ${run.name(from)} to ${run.name(to)}`),
      svg("path", { class: "line", d: pieces.map(([a, b]) => `M${a.x} ${a.y}${bow}${b.x} ${b.y}`).join("") }),
      fate === "lost"
        ? glyph("cross", tip.x, tip.y, em, "bad")
        : arrowhead(tail, tip, clamp(0.45 * em, 0.25 * this.gap, 0.7 * em)),
      this.gap > 2.2 * em && svg("text", { x: place.x, y: place.y, "font-size": 0.85 * em }, label),
    );
  }

  drawStep({ event, views }, step) {
    if (!event) return null;
    const { run, em } = this;
    const [x, y] = [this.x(event.at), this.y(step)];
    const breaking = run.recorded
      ? run.breach?.step === step
      : run.broken(step).length > run.broken(step - 1).length;
    const before = run.frames[step - 1].views[event.at];
    const crashes = before?.condition !== "down" && views[event.at]?.condition === "down";
    const size = 0.8 * em;
    const band = { y: y - this.row / 2 + 1, height: this.row - 2, x: 1, width: this.width - 2, rx: 6 };
    return svg(
      "g",
      { class: classes("event", event.fault && "fault", breaking && "breaking"), "data-step": step },
      svg("title", {}, `${step}. ${event.text}`),
      breaking && [svg("rect", band), glyph("cross", 0.65 * em, y, size, "bad")],
      svg("text", { class: "number", x: this.left - 0.3 * em, y, "font-size": size }, step),
      event.at === undefined
        ? svg("path", { class: "everyone", d: `M${this.left} ${y}H${this.right}` })
        : crashes
          ? glyph("cross", x, y, 1.3 * em, "bad")
          : svg("circle", { class: event.kind === "start" && "start", cx: x, cy: y, r: this.dot }),
      this.margin > em &&
        svg("text", { class: "word", x: this.right + 0.5 * em, y, "font-size": 0.85 * em }, clipped(wordFor(event), 16)),
    );
  }

  drawLoop() {
    const { loop, length } = this.run;
    if (loop === null) return null;
    const [top, bottom] = [this.y(loop + 0.5), this.y(length + 0.5)];
    const [x, turn] = [this.width - 0.25 * this.em, 0.9 * this.em];
    return svg(
      "g",
      { class: "loop" },
      svg("rect", { y: top, width: this.width, height: bottom - top, rx: 6 }),
      svg("path", { class: "line", d: `M${x - turn} ${bottom}H${x}V${top}H${x - turn}` }),
      arrowhead({ x, y: top }, { x: x - 1.5 * turn, y: top }, turn),
    );
  }
}

/** A step in one word: a fault by its kind, and any other by its rule. */
const wordFor = (event) => (event?.fault && event.kind !== "deliver" && event.kind !== "start" ? event.kind : (event?.rule ?? event?.kind ?? ""));
