// A number key answers the first open question, or the one in focus. Enter sends a complete form.
{
  const area = document.querySelector("[data-keys]");
  const questions = [...area.querySelectorAll("fieldset:has([type=radio])")];
  const optionsOf = (question) => [...question.querySelectorAll("[type=radio]")];
  const fields = [...area.querySelectorAll("fieldset:has([type=radio]), input:not([type])")];
  const isOpen = (field) => (field.matches("input") ? !field.value : !field.querySelector(":checked"));

  if (questions.length) {
    for (const question of questions) {
      optionsOf(question).slice(0, 9).forEach((option, place) => {
        option.setAttribute("aria-keyshortcuts", place + 1);
        const key = Object.assign(document.createElement("kbd"), { textContent: place + 1 });
        key.setAttribute("aria-hidden", "true");
        option.parentElement.append(key);
      });
    }
    const hint = Object.assign(document.createElement("p"), { className: "muted keys" });
    hint.textContent = area.dataset.keys;
    area.append(hint);
  }

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("textarea, select, input:not([type=radio])");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!/^[1-9]$/.test(event.key)) return;
    const open = fields.find(isOpen);
    if (open?.matches("input")) return open.focus(); // the key is typed there
    const question = open ?? questions.find((each) => each.contains(event.target));
    const option = question && optionsOf(question)[event.key - 1];
    if (!option) return;
    event.preventDefault();
    option.checked = true;
    option.focus();
  });
}
