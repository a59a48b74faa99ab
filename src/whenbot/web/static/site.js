// Every page works without this file. It adds the live preview, and a few conveniences.
"use strict";

const PAUSE_IN_TYPING = 200; // milliseconds

function previewAsTyped(form, panel) {
  let timer, latest;

  async function refresh() {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    try {
      const body = new URLSearchParams(new FormData(form));
      const answer = await fetch("/scheduler/preview", { method: "POST", body, signal });
      if (!answer.ok) throw new Error(answer.statusText);
      // The server has escaped all that was typed.
      panel.innerHTML = (await answer.text()).trim();
    } catch {
      if (!signal.aborted) panel.textContent = "I can't show its times just now. Saving will still check them.";
    }
  }

  form.addEventListener("input", ({ target }) => {
    if (!panel.dataset.follows.split(" ").includes(target.name)) return;
    clearTimeout(timer);
    timer = setTimeout(refresh, PAUSE_IN_TYPING);
  });
}

const panel = document.querySelector("[data-follows]");
if (panel) previewAsTyped(panel.closest("form"), panel);

function warnBeforeLeaving(form) {
  const contents = () => new URLSearchParams(new FormData(form)).toString();
  // A form that came back unsaved has something to lose from the start.
  const saved = form.dataset.unsaved === "if-changed" ? contents() : null;
  let sending = false;
  form.addEventListener("submit", () => (sending = true));
  addEventListener("beforeunload", (event) => {
    if (!sending && contents() !== saved) event.preventDefault();
    sending = false;
  });
}

document.querySelectorAll("form[data-unsaved]").forEach(warnBeforeLeaving);

// A browser has a clipboard only over https and on loopback.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copies]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
    button.textContent = "Copied";
  });
}
