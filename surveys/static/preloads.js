// Holds the form until the next page's pictures are here, since sending it starts that page's clock.
const PATIENCE = 10_000; // milliseconds
const pictures = [...document.querySelectorAll("#preloads img")];
const form = document.querySelector("form");
const isTimed = document.querySelector("[role=timer]"); // then a delay could make the answer late

let isReleased = false;
form.addEventListener("submit", async (event) => {
  if (isTimed || isReleased || pictures.every((picture) => picture.complete)) return;
  event.preventDefault();
  form.setAttribute("aria-busy", "true");
  await Promise.race([
    Promise.allSettled(pictures.map((picture) => picture.decode())),
    new Promise((resolve) => setTimeout(resolve, PATIENCE)),
  ]);
  if (isReleased) return; // an earlier click has sent it
  isReleased = true;
  form.removeAttribute("aria-busy");
  setTimeout(() => form.requestSubmit(event.submitter)); // a form ignores this during its own event
});
