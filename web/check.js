// The card on which a user checks one answer after another, and the entry point of its widget.
import { MAX_TYPED, button, fill, hint, html } from "./dom.js";
import { probability } from "./labels.js";
import { onReturn, statusLine } from "./project.js";

/** @import { Card, CheckState, ListedAnswer, WidgetModel } from "./types.js" */
/** @typedef {(command: string, ...values: (string | number)[]) => void} Send */

const PAUSE_MILLISECONDS = 700;

/** @param {string} text */
const word = (text) => html("bdi", { class: "ha-symbol" }, text);
/** @param {string} name */
const key = (name) => html("kbd", null, name);

/**
 * Draw the question, and a button for each of its answers.
 * @param {Card} card
 * @param {(text: string) => void} decide
 */
function question({ source, tags, asides, options, verdict, alignment, remark }, decide) {
  const choices = options.map(({ text, p }, rank) =>
    button(
      [key(rank ? `${rank + 1}` : "Enter"), word(text), html("small", null, `P ${probability(Math.log(p))}`)],
      () => decide(text),
      { class: rank ? null : "ha-k-best" },
    ),
  );
  return [
    html(
      "div",
      { class: "ha-headline" },
      html("h3", null, word(source)),
      tags && html("b", { class: "ha-tag" }, tags),
      html("span", { class: "ha-hint" }, asides),
    ),
    html("p", null, verdict, remark && html("span", { class: "ha-k-remark" }, remark)),
    html("div", { class: "ha-k-options" }, choices),
    alignment && hint("Alignment: ", word(alignment)),
  ];
}

/** @param {Card["known"]} known */
function knownForms(known) {
  const rows = known.map(({ tags, text, checked }) => [
    html("span", { class: "ha-hint" }, tags),
    html("span", { class: checked ? "ha-k-checked" : null }, word(text)),
  ]);
  return known.length > 0 && [html("h4", null, "Known forms"), html("div", null, rows)];
}

/**
 * Draw answers as buttons that open them.
 * @param {ListedAnswer[]} answers
 * @param {Send} send
 */
const listed = (answers, send) =>
  answers.map(({ index, source, tags, before, text }) =>
    button(
      [
        [word(source), " ", html("small", null, tags), " "],
        [before && html("del", null, word(before)), " ", html("b", null, word(text))],
      ],
      () => send("open", index),
      { title: "Open this answer" },
    ),
  );

/** @param {{ model: WidgetModel<CheckState>, el: HTMLElement }} context */
function render({ model, el }) {
  let timer = 0;
  const refresh = () => model.send({ command: "refresh", values: [] });
  const stopFollowing = onReturn(el, refresh);
  /** @type {Send} */
  const send = (command, ...values) => {
    if (model.get("status").progress != null) return;
    model.send({ command, values });
    // The files are written in the user's next pause, so that no key has to wait for them.
    clearTimeout(timer);
    timer = setTimeout(refresh, PAUSE_MILLISECONDS);
  };
  /** @param {string} text */
  const decide = (text) => {
    const { card } = model.get("page");
    if (card) send("decide", card.index, text);
  };
  const input = html("input", {
    "aria-label": "the right form",
    placeholder: "or type the right form",
    class: "ha-symbol",
    dir: "auto",
    maxlength: MAX_TYPED,
    spellcheck: "false",
  });
  const keepTyped = () => input.value.trim() && decide(input.value);
  const edit = () => {
    input.value = model.get("page").card?.options[0]?.text ?? "";
    input.focus();
  };
  const [outlook, asked, known, actions, status, changes, decisions] = [
    "outlook",
    "asked",
    "known",
    "actions",
    "status",
    "list",
    "list",
  ].map((name) => html("div", { class: `ha-k-${name}` }));
  const typing = html(
    "div",
    { class: "ha-k-actions" },
    input,
    button("Keep", keepTyped),
    button([key("F2"), "Edit the guess"], edit),
    button([key("-"), "No such form"], () => decide("-")),
  );
  const card = html("div", { class: "ha-k-card" }, html("div", null, asked, typing), known);
  const summary = html("summary");
  const done = html("details", null, summary, decisions);
  const root = html(
    "div",
    { class: "ha ha-check", tabindex: 0, role: "group", "aria-label": "Check next" },
    [outlook, card, actions, status, changes, done],
  );
  status.setAttribute("role", "status");
  el.append(root);

  /**
   * Return what a key does outside the text field, or nothing if the key is JupyterLab's.
   * @param {KeyboardEvent} event
   */
  function actionOf({ key: name, shiftKey, target }) {
    const { card: shown, canUndo } = model.get("page");
    const isPressing = target instanceof Element && target.matches("button, summary");
    if (name === "ArrowLeft" && canUndo) return () => send("undo");
    if (!shown || (name === "Enter" && (shiftKey || isPressing))) return undefined;
    const option = shown.options[name === "Enter" ? 0 : Number(name) - 1];
    if (option) return () => decide(option.text);
    if (name === "-") return () => decide("-");
    if (name === "ArrowRight") return () => send("skip");
    return name === "F2" ? edit : undefined;
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!(event.target instanceof Node) || !root.contains(event.target)) return;
    const isShortcut = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
    if (isShortcut || event.isComposing) return;
    const leave = () => root.focus({ preventScroll: true });
    const inField = { Enter: event.shiftKey ? undefined : keepTyped, Escape: leave }[event.key];
    const action = event.target === input ? inField : !event.altKey && actionOf(event);
    if (action) {
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) action(); // A key that is held down must not accept unseen answers.
    } else if (!card.hidden && /^(\S|Dead|Process)$/u.test(event.key)) {
      // A letter starts a form. JupyterLab would take "x" or "m" as a command on the cell.
      event.stopPropagation();
      input.focus();
    }
  }
  // Only a listener on the window comes before JupyterLab's.
  window.addEventListener("keydown", onKey, true);
  root.addEventListener("click", ({ detail }) => {
    // After a click by mouse, Enter should accept rather than press that button again.
    if (detail > 0 && document.activeElement !== input) root.focus({ preventScroll: true });
  });

  function drawActions() {
    const { card: shown, canUndo, isUnlearnt } = model.get("page");
    const isBusy = model.get("status").progress != null;
    card.inert = isBusy;
    fill(
      actions,
      button([key("←"), "Undo"], () => send("undo"), { disabled: isBusy || !canUndo }),
      button([key("→"), "Skip"], () => send("skip"), { disabled: isBusy || !shown }),
      button("Relearn and refill", () => send("relearn"), {
        disabled: isBusy,
        class: isUnlearnt ? "ha-k-due" : null,
        title: "Learn from all your decisions, and guess the other gaps again",
      }),
      html("span", { class: "ha-hint" }, isUnlearnt && "There are new decisions to learn."),
      html("span", { class: "ha-hint ha-k-focus" }, "Click here to use the keys."),
    );
    fill(status, statusLine(model.get("status")));
  }

  let shownIndex = -1;
  function drawPage() {
    const page = model.get("page");
    if (shownIndex !== (shownIndex = page.card?.index ?? -1)) {
      input.value = "";
      if (document.activeElement === input) root.focus({ preventScroll: true });
    }
    fill(outlook, html("p", null, page.outlook));
    card.hidden = !page.card;
    fill(asked, page.card && question(page.card, decide));
    fill(known, page.card && knownForms(page.card.known));
    fill(changes, page.changes.length > 0 && html("h4", null, "What changed"));
    changes.append(...listed(page.changes, send));
    done.hidden = !page.checked;
    fill(summary, `${page.checked} checked`);
    fill(decisions, listed(page.decisions, send));
    drawActions();
  }

  model.on("change:page", drawPage);
  model.on("change:status", drawActions);
  drawPage();
  return () => {
    window.removeEventListener("keydown", onKey, true);
    stopFollowing();
  };
}

export default { render };
