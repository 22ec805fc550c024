"use strict";
// Draws whatever the server last sent, and keeps sending a vote until the server has given a receipt.

const SILENCE_MS = 4000; // A socket that owes a reply for this long died while the phone slept.
const SETTLE_MS = 350; // A finger already on its way down was meant for the question before.
const LONGEST_RETRY_MS = 3000;
const RECEIPTS = {
  late: "Too late: that question had closed.",
  invalid: "That answer was not understood. Try again.",
  full: "This class is full.",
  unsaved: "The teacher’s computer could not save that. Try again.",
};
const REFUSALS = {
  4001: "The vote is open in another tab. Reload to use this one.",
  4002: "Allow cookies for this page, then reload it.",
  4003: "This class is full. Reload to try again.",
};

const element = (id) => document.getElementById(id);
let socket, watchdog, retry;
let view = null;
let pending = null;
let note = "";
let trouble = "";
let settled = true;
let failures = 0;

function connect() {
  clearTimeout(retry);
  hangUp();
  if (view && view.stage === "ended") return;
  socket = new WebSocket(`ws://${location.host}${location.pathname.replace(/\/$/, "")}/socket`);
  socket.onopen = sendPending;
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = (event) => lost(REFUSALS[event.code]);
  expectReply();
}

function hangUp() {
  clearTimeout(watchdog);
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
}

function expectReply() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => lost(), SILENCE_MS);
}

function lost(refusal) {
  hangUp();
  if (view && view.stage === "ended") return;
  failures += 1;
  trouble = refusal || (failures < 6 ? "Reconnecting…" : "Reconnecting… Check the Wi-Fi, or scan the code again.");
  if (!refusal) retry = setTimeout(connect, Math.min(250 * failures, LONGEST_RETRY_MS) * (0.5 + Math.random()));
  draw();
}

function receive(next) {
  if (!view || next.question !== view.question) beginQuestion(next);
  if (next.receipt) {
    pending = null;
    note = RECEIPTS[next.receipt] || "";
  }
  if (!pending) clearTimeout(watchdog);
  view = next;
  trouble = "";
  failures = 0;
  draw();
}

function beginQuestion(next) {
  note = "";
  element("scale").max = next.scale;
  element("scale").value = next.scale / 2;
  if (next.choices.join() !== (view ? view.choices.join() : "")) {
    element("choices").textContent = "";
    element("choices").append(...next.choices.map(makeButton));
  }
  if (view) {
    settled = false;
    setTimeout(() => { settled = true; draw(); }, SETTLE_MS);
  }
}

function makeButton(choice) {
  const button = document.createElement("button");
  button.value = button.textContent = choice;
  button.onclick = () => vote(choice);
  return button;
}

function vote(response) {
  pending = { question: view.question, response };
  note = "";
  sendPending();
  draw();
}

function sendPending() {
  if (!pending || socket.readyState !== WebSocket.OPEN) return;
  socket.send(JSON.stringify(pending));
  expectReply();
}

function outcome() {
  if (pending) return "Sending…";
  if (!view || !view.answer) return "";
  if (view.correct !== null) return view.correct ? "You were right." : `You said ${view.answer}.`;
  return `Your answer is saved: ${view.answer}.`;
}

function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text; // or a screen reader says it again
}

function draw() {
  write("status", trouble || note || outcome());
  if (!view) return;
  const isOpen = view.stage === "open";
  const chosen = view.answer || (pending && pending.question === view.question ? pending.response : "");
  write("heading", view.heading);
  write("text", view.text);
  write("participant", view.participant && `You are ${view.participant}`);
  element("choices").hidden = !isOpen || !view.choices.length;
  element("rating").hidden = !isOpen || view.choices.length > 0;
  if (chosen && !view.choices.length) element("scale").value = chosen;
  for (const control of document.querySelectorAll("button, input")) {
    control.disabled = !settled || Boolean(chosen || pending);
  }
  for (const button of element("choices").children) {
    button.classList.toggle("chosen", button.value === chosen);
    button.classList.toggle("saved", button.value === view.answer);
  }
}

element("send").onclick = () => vote(element("scale").value);
addEventListener("online", connect);
document.addEventListener("visibilitychange", () => document.hidden || connect());
connect();
