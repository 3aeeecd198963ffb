// The server calls heard() twice a second. Silence is noticed here, since it cannot say that it has gone.
const LOST_MS = 3500;
const RELOAD_MS = 8000;
let heardAt = Date.now();
let asking = false;

function heard() {
  heardAt = Date.now();
  watch();
}

function watch() {
  const silentMs = Date.now() - heardAt;
  document.documentElement.classList.toggle("lost", silentMs > LOST_MS);
  if (window.socket) {
    // After a timeout NiceGUI would reload, and leave the browser's own error page for good.
    window.socket.io.timeout(false);
    // A tap that could not be sent must not reach the plant later.
    if (!window.socket.connected) window.socket.sendBuffer = [];
  }
  if (silentMs > RELOAD_MS && !asking) reloadIfBack();
}

async function reloadIfBack() {
  asking = true;
  try {
    const reply = await fetch("/alive", { cache: "no-store", signal: AbortSignal.timeout(3000) });
    await new Promise((resolve) => setTimeout(resolve, 1500)); // the socket may recover by itself
    if (reply.status < 500 && Date.now() - heardAt > RELOAD_MS) return location.reload();
  } catch {}
  setTimeout(() => (asking = false), 1000);
}

addEventListener("load", () => {
  heardAt = Date.now();
  setInterval(watch, 250);
});
document.addEventListener("visibilitychange", watch);

function reveal(id) {
  // Once any fold around it has opened.
  setTimeout(() => document.getElementById(id)?.scrollIntoView({ block: "center" }), 100);
}

// The second half of a double tap would land on whatever the first has brought under the finger.
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest(".q-btn:not(.q-btn--round), .line")) {
      event.stopPropagation();
    }
  },
  true,
);

function remember(cookie, choice) {
  document.cookie = `${cookie}=${choice}; max-age=34560000; path=/; samesite=lax`;
  location.reload();
}

// uPlot reads a date's local fields, so it is given one whose fields are the plant's.
function plantDate(unixS, timeZone) {
  return new Date(new Date(unixS * 1000).toLocaleString("en-US", { timeZone }));
}

function timeLabel(unixS, timeZone, language, day, hour) {
  return new Date(unixS * 1000).toLocaleString(language, {
    timeZone,
    ...(day && { month: "short", day: "numeric" }),
    ...(hour && { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  });
}

function timeTicks(ticks, stepS, timeZone, language) {
  return ticks.map((unixS) => {
    const day = stepS >= 86400 || timeLabel(unixS, timeZone, "en", false, true) === "00:00";
    return timeLabel(unixS, timeZone, language, day, !day);
  });
}

// A chart spans at least a fifth of its values, so that a probe's noise does not look like an event.
function calmRange(chart, least, most) {
  if (least == null) return [0, 1];
  const half = 0.55 * Math.max(most - least, 0.2 * Math.abs(most)) || 1;
  const middle = (least + most) / 2;
  return [least < 0 ? middle - half : Math.max(0, middle - half), middle + half];
}

function themed(name) {
  return getComputedStyle(document.body).getPropertyValue(name);
}

function figure(value) {
  return value == null ? "" : String(Number(value.toPrecision(4)));
}
