// Counts down a wait or a time limit, and then sends the form. The server's clock is what counts.
const timer = document.querySelector("[role=timer]");
const opener = document.querySelector("[data-after-wait]");
const [arrival] = performance.getEntriesByType("navigation");
const end = arrival.responseStart + 1000 * (timer.dataset.seconds - timer.dataset.elapsed);
const form = timer.closest("form");

const tick = () => {
  const left = Math.ceil((end - performance.now()) / 1000);
  timer.textContent = timer.dataset.text.replace("$seconds", Math.max(left, 0));
  if (left <= 0) {
    clearInterval(ticking);
    form.submit(); // as it stands, complete or not
  }
};

const ticking = setInterval(tick, 100);
if (opener) opener.parentElement.hidden = true;
tick();
