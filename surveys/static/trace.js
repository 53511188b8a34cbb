// Reports how a page was used, with its form. It watches only what the consent page named.
{
  const form = document.querySelector("form[data-record]");
  const recorded = form.dataset.record.split(" ");
  const page = `${location.pathname} ${form.elements.move.value}`;
  const counts = { page_seconds: 0, times_left: 0, seconds_away: 0, pastes: 0, pasted_characters: 0 };
  const seconds = () => performance.now() / 1000;
  const [arrival] = performance.getEntriesByType("navigation");
  let leftAt = null;

  const soFar = () => ({
    ...counts,
    page_seconds: counts.page_seconds + seconds() - arrival.responseEnd / 1000,
    seconds_away: counts.seconds_away + (leftAt === null ? 0 : seconds() - leftAt),
  });

  if (recorded.includes("tab")) {
    addEventListener("blur", () => {
      counts.times_left += 1;
      leftAt = seconds();
    });
    addEventListener("focus", () => {
      counts.seconds_away = soFar().seconds_away;
      leftAt = null;
    });
  }
  if (recorded.includes("paste")) {
    for (const [name, holder] of [["paste", "clipboardData"], ["drop", "dataTransfer"]]) {
      form.addEventListener(name, (event) => {
        counts.pastes += 1;
        counts.pasted_characters += event[holder].getData("text").length;
      });
    }
  }

  form.addEventListener("formdata", ({ formData }) => {
    const now = soFar();
    const reports = {
      time: { page_seconds: +now.page_seconds.toFixed(3) },
      tab: { times_left: now.times_left, seconds_away: +now.seconds_away.toFixed(3) },
      paste: { pastes: now.pastes, pasted_characters: now.pasted_characters },
      screen: { screen_width: innerWidth, screen_height: innerHeight },
    };
    formData.set("trace", JSON.stringify(Object.assign({}, ...recorded.map((kind) => reports[kind]))));
  });

  // A reload, or a form that is sent back, goes on counting. This is last: storage may be blocked.
  const earlier = JSON.parse(sessionStorage.getItem("trace"));
  if (earlier?.page === page) Object.assign(counts, earlier.counts);
  addEventListener("pagehide", () => sessionStorage.setItem("trace", JSON.stringify({ page, counts: soFar() })));
}
