for (const section of document.querySelectorAll("section")) {
  const buttons = [...section.querySelectorAll("button")];
  const data = section.querySelector(".data");

  const choose = (chosen) => {
    for (const button of buttons) {
      button.setAttribute("aria-pressed", button === chosen);
      document.getElementById(button.getAttribute("aria-controls")).hidden = button !== chosen;
    }
    for (const mark of data.querySelectorAll(".on")) mark.classList.remove("on");
    const marks = chosen.dataset.marks.split(" ").filter(Boolean).map((id) => document.getElementById(id));
    for (const mark of marks) mark.classList.add("on");
    if (marks.length) {
      // Only the data's own box scrolls, so the sentence stays in view.
      const [mark, box] = [marks[0], data].map((element) => element.getBoundingClientRect());
      data.scrollBy(mark.right > box.right || mark.left < box.left ? mark.left - box.left - 40 : 0, mark.top - box.top - 60);
    }
  };

  buttons.forEach((button, at) => {
    button.addEventListener("click", () => choose(button));
    button.addEventListener("keydown", (event) => {
      const next = buttons[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
      choose(next);
    });
  });
  // The first statement of a table only says what the table is.
  if (buttons.length) choose(buttons[data.querySelector("table") && buttons.length > 2 ? 1 : 0]);
}
