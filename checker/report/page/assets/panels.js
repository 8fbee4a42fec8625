// The words beside the drawings: the step, the question, the rules, the choices and the state.

// Letters, since a digit in front of "3 starts" would read as an id.
const CHOICE_KEYS = [..."ABCDEFGHIJKL"];
const keyed = (index) =>
  CHOICE_KEYS[index] && html("kbd", { "aria-hidden": true }, CHOICE_KEYS[index]);

/** `answer` is what the reader predicted for this step, if anything. */
function drawStep(run, at, answer) {
  const { event } = run.frames[at];
  const right = answer === event?.rule;
  const [broken, ...others] = run.broken(at);
  const repeats = run.recorded ? -1 : run.repeats(at);
  fill(
    byId("step"),
    html("h2", {}, at ? `Step ${at}` : "The outset"),
    html("p", { class: "happens" }, event?.text ?? "Nothing has happened yet."),
    answer &&
      html(
        "p",
        { id: "feedback", class: classes("callout", right ? "holds" : "violated") },
        icon(right ? "tick" : "cross"),
        right ? `Right: ${answer}.` : `Not ${answer}: the rule is ${event.rule}.`,
      ),
    event?.subgoals &&
      html(
        "dl",
        { id: "subgoals" },
        event.subgoals.map((text, i) => [html("dt", {}, data.subgoals[i]), html("dd", {}, text)]),
      ),
    event?.outcome && html("p", {}, event.outcome),
    !at &&
      html(
        "p",
        { class: "hint" },
        "Step forward or play. With Predict on, you name each rule before it fires.",
      ),
    broken &&
      html(
        "p",
        { id: "broken", class: "callout violated" },
        icon("cross"),
        html(
          "span",
          {},
          html("b", {}, broken[0]),
          `: ${sentence(broken[1])}`,
          others.length > 0 && ` Also violated: ${others.map(([name]) => name).join(", ")}.`,
        ),
      ),
    run.isEnd(at) &&
      !broken &&
      html("p", { class: "callout" }, "An end: nothing more has to happen."),
    repeats >= 0 &&
      html(
        "p",
        { class: "callout looping" },
        icon("loop"),
        `The same state as after step ${repeats}.`,
      ),
  );
}

function drawQuestion(event, step, answer) {
  fill(
    byId("step"),
    html("h2", {}, `Predict step ${step}`),
    html("p", { class: "happens asks" }, event.prompt),
    html(
      "div",
      { id: "answers" },
      event.choices.map((rule, i) => html("button", { click: () => answer(rule) }, keyed(i), rule)),
    ),
  );
}

function drawRules(run, fired) {
  const rules = new Map(data.protocols[run.world.protocol].rules);
  byId("rule-card").hidden = !rules.size;
  // A foreign node's step may be named for the rule that it departs from.
  const lit = rules.has(fired) ? fired : fired?.replace(/^breaks /, "");
  if (lit && !rules.has(lit)) rules.set(lit, "");
  const list = byId("rules");
  fill(
    list,
    [...rules].map(([name, text]) =>
      html(
        "li",
        { "aria-current": name === lit, class: lit !== fired && "violated" },
        html("b", {}, name === lit ? fired : name),
        html("span", {}, text),
      ),
    ),
  );
  const item = list.querySelector("[aria-current]");
  if (item) reveal(list, item.offsetTop, item.offsetTop + item.offsetHeight);
}

function drawChoices(run, at, choose) {
  const choices = run.choices(at);
  byId("choice-card").hidden = !run.choices(0);
  const buttons = (choices ?? []).map((choice, i) => {
    const { text, fault } = data.events[choice[0]];
    const next = run.path[at]?.[0] === choice[0];
    const attributes = {
      class: classes(fault && "fault", next && "next"),
      title: next && "The next step of this run",
      click: () => choose(choice),
    };
    return html("button", attributes, keyed(i), text);
  });
  const nothing = choices
    ? run.isEnd(at)
      ? "Nothing more can happen. Step back to choose otherwise."
      : "Every further step goes past a bound."
    : "This page holds no choices from here on. Step back, or use run --step in a terminal.";
  fill(byId("choices"), buttons.length ? buttons : html("p", { class: "hint" }, nothing));
}

const table = (headers, rows) =>
  html(
    "table",
    {},
    html(
      "tr",
      {},
      headers.map((header) => html("th", { scope: "col" }, header)),
    ),
    rows.map(([first, ...rest]) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, first),
        rest.map((cell) => html("td", {}, cell)),
      ),
    ),
  );

function drawState(run, at) {
  const { views, flying, token } = run.frames[at];
  const texts = [
    ...views.map((view) => view.text),
    ...(run.world.resource ? [`highest token=${token}`] : []),
  ];
  const inbound = (lane) =>
    flying
      .filter((flight) => flight.to === lane)
      .map(({ message, from }) => `${message.text} from ${run.name(from)}`)
      .join(", ");
  const rows = texts.map((text, lane) => [run.name(lane), text, inbound(lane)]);
  fill(byId("state"), table(["process", "state", "on its way there, oldest first"], rows));
}

const RUN_NAMES = new Map([
  ["sample", "A sample run"],
  ["logs", "What the model can explain of the logs"],
]);

/** What this run is, in one line above the drawings. */
function drawBanner(run, jump, restore) {
  const { breach, loop, record } = run;
  const link = (step, text) => html("button", { class: "link", click: () => jump(step) }, text);
  const ring = `ring ${run.world.ids.join(",")}`;
  const named = data.title.includes(`${ring};`) || run.large ? "" : clipped(ring, 80);
  const scope = data.matrix.length ? record.scope : named;
  const banner = byId("banner");
  banner.className = classes("callout", breach && "violated");
  if (!run.recorded) {
    const back = html(
      "button",
      { id: "restore", class: "link", click: restore },
      "Back to the recorded run",
    );
    fill(
      banner,
      html("span", {}, html("b", {}, "Your own run"), scope && ` on ${scope}`, ". ", back),
    );
    return;
  }
  const kind = RUN_NAMES.get(record.name) ?? "One run";
  const sent = run.flights.filter(
    ({ fate, to, sent }) =>
      fate !== "copied" && fate !== "beat" && to < run.size && run.frames[sent].event.rule,
  );
  fill(
    banner,
    breach && icon("cross"),
    html(
      "span",
      {},
      breach
        ? [
            html("b", {}, `${breach.name} is violated`),
            " at ",
            link(breach.step, `step ${breach.step}`),
            `: ${sentence(breach.reason)}`,
            scope && ` On ${scope}.`,
          ]
        : [
            html("b", {}, kind),
            scope && ` on ${scope}`,
            `: ${counted(run.length, "step")}, ${counted(sent.length, "message")}.`,
          ],
      loop !== null && [
        " ",
        link(
          loop + 1,
          loop + 1 < run.length ? `Steps ${loop + 1} to ${run.length}` : `Step ${run.length}`,
        ),
        " can repeat for ever.",
      ],
    ),
  );
}

/** The loop and the breaking step, on the slider. */
function drawMarks(run) {
  const place = (element, from, to) => {
    element.style.left = `${(100 * from) / (run.length || 1)}%`;
    if (to) element.style.right = `${100 - (100 * to) / run.length}%`;
    return element;
  };
  fill(
    byId("marks"),
    run.loop !== null &&
      place(html("span", { class: "loop" }, icon("loop"), "for ever"), run.loop, run.length),
    run.breach && place(html("span", { class: "breach" }, icon("cross")), run.breach.step),
  );
}
