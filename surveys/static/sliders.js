// Lets a slider fill in its box. It has no handle, and the box stays empty, until it is touched.
for (const range of document.querySelectorAll(".slider [type=range][hidden]")) {
  const box = range.closest(".slider").querySelector("input[name]");

  const showBox = () => {
    const number = Number(box.value.replace(",", "."));
    const isSet = box.value.trim() !== "" && number >= range.min && number <= range.max;
    range.classList.toggle("unset", !isSet);
    if (isSet) {
      range.value = number;
      range.removeAttribute("aria-valuetext");
    } else {
      range.setAttribute("aria-valuetext", range.dataset.unset);
    }
  };
  const fillBox = () => {
    box.value = range.value;
    showBox();
  };

  range.addEventListener("input", fillBox);
  range.addEventListener("click", fillBox); // a click where the hidden handle is changes nothing
  box.addEventListener("input", showBox);
  window.addEventListener("pageshow", showBox); // the browser may have restored the box
  range.hidden = false;
  showBox();
}
