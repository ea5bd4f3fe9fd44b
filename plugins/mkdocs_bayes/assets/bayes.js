// Enhances a page that is complete without it: the language switch, stepping, copying and printing.
(() => {
  const root = document.documentElement;
  if (root.bayes) return;
  root.bayes = true;
  const languages = JSON.parse(document.currentScript.dataset.bayes);
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  // A button's words follow the reader's language.
  const worded = (made, word, property = "textContent") => {
    Object.assign(made.dataset, { bayesWord: word, bayesAs: property });
    made[property] = speech[word];
    made.lang = speech.code;
    return made;
  };

  // Languages. Instant navigation would drop a <style> from the head, but keeps an adopted sheet.
  const hiding = new CSSStyleSheet();
  document.adoptedStyleSheets.push(hiding);
  const find = (code) => languages.find((language) => language.code == code);
  let choice, speech, titles, switcher;
  function choose(code) {
    const only = find(code);
    choice = code;
    speech = only || languages[0];
    if (languages.length < 2) return;
    if (only) root.dataset.bayesLanguage = code;
    else delete root.dataset.bayesLanguage;
    root.lang = speech.code;
    hiding.replaceSync(only ? `.bayes-l:not([lang="${code}"]){display:none!important}` : "");
    for (const each of all("[data-bayes-word]")) worded(each, each.dataset.bayesWord, each.dataset.bayesAs);
    for (const button of switcher?.children || []) button.ariaPressed = button.value == code;
    if (titles) document.title = titles[languages.indexOf(speech)] ?? titles[0];
  }
  let saved;
  try { saved = localStorage["bayes-language"]; } catch { /* Storage may be forbidden. */ }
  const preferred = navigator.languages.flatMap((tag) => [tag, tag.split("-")[0]]).find(find);
  choose(saved == "both" || find(saved) ? saved : preferred || languages[0].code);

  function addSwitch() {
    const buttons = languages.map(({ code, name }) => make("button", { value: code, lang: code }, name));
    switcher = make("div", { className: "bayes-switch", role: "group" }, ...buttons, worded(make("button", { value: "both" }), "together"));
    worded(switcher, "language", "ariaLabel").onclick = ({ target: { value } }) => {
      if (!value) return;
      choose(value);
      try { localStorage["bayes-language"] = value; } catch { /* The choice then lasts for this page. */ }
    };
    const title = document.querySelector(".md-header__title");
    if (title) title.after(switcher);
    else (document.querySelector("[role=main], main") || document.body).prepend(switcher);
  }

  // Stepping
  let current, dock;
  const stepsBeside = (step) => all(".bayes-step", step.closest(".bayes-section"));
  const marks = (step) => JSON.parse(step.dataset.focus || "[]");
  const marked = (names, within) => all("[data-mark]", within).filter((each) => names.includes(each.dataset.mark));
  const darken = () => all(".bayes-lit, .bayes-current").forEach((each) => each.classList.remove("bayes-lit", "bayes-current"));
  function stop() {
    darken();
    dock?.remove();
    current = dock = null;
  }
  function leave() {
    const link = current.querySelector("a");
    stop();
    link.focus({ preventScroll: true });
  }
  function move(by) {
    const steps = stepsBeside(current), step = steps[steps.indexOf(current) + by];
    if (step) go(step);
  }
  function go(step) {
    const section = step.closest(".bayes-section"), steps = stepsBeside(step), at = steps.indexOf(step);
    const model = section.parentNode.querySelector(".bayes-section:not(:has(> .bayes-question))");
    if (!section.contains(current)) stop();
    darken();
    current = step;
    for (let fold = step; (fold = fold.parentNode.closest("details")); ) fold.open = true;
    step.classList.add("bayes-current");
    if (!dock) {
      const button = (sign, word, onclick) => worded(make("button", { onclick }, sign), word, "ariaLabel");
      const controls = make("p", {}, button("←", "previous", () => move(-1)), make("span", { role: "status" }), button("→", "next", () => move(1)), button("✕", "close", leave));
      dock = worded(make("div", { className: "bayes-dock", role: "group" }, controls), "walk", "ariaLabel");
      section.append(dock);
    }
    // The dock repeats the nearest diagram above, which has usually scrolled out of sight.
    dock.querySelector(".bayes-diagram")?.remove();
    const diagrams = all(".bayes-diagram", section.parentNode);
    const diagram = diagrams.findLast((each) => each.compareDocumentPosition(step) & 4) || diagrams[0];
    if (diagram && marked(steps.flatMap(marks), diagram).length) {
      const copy = diagram.cloneNode(true);
      copy.firstChild.remove();
      dock.prepend(copy);
      watcher.observe(copy);
    }
    for (const part of [section, model, diagram]) if (part) marked(marks(step), part).forEach((each) => each.classList.add("bayes-lit"));
    const lit = dock.querySelector(".bayes-node.bayes-lit");
    if (lit) {
      const frame = dock.firstChild, outer = frame.getBoundingClientRect(), inner = lit.getBoundingClientRect();
      frame.scrollBy(inner.x - outer.x + (inner.width - outer.width) / 2, inner.y - outer.y + (inner.height - outer.height) / 2);
    }
    const [previous, count, next] = dock.lastChild.children;
    count.textContent = `${at + 1} / ${steps.length}`;
    previous.ariaDisabled = at == 0;
    next.ariaDisabled = at == steps.length - 1;
    history.replaceState(history.state, "", "#" + step.id);
    if (!dock.contains(document.activeElement)) Object.assign(step, { tabIndex: -1 }).focus({ preventScroll: true });
    step.scrollIntoView({ behavior: matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth" });
  }
  function follow() {
    const step = document.getElementById(location.hash.slice(1));
    if (step?.matches(".bayes-step") && step != current) go(step);
  }
  addEventListener("hashchange", follow);
  addEventListener("click", (event) => {
    const link = event.target.closest?.(".bayes-step-title > a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    go(link.closest(".bayes-step"));
  }, true);
  addEventListener("keydown", (event) => {
    const { key, target } = event, by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!current || event.altKey || event.ctrlKey || event.metaKey || target.matches("input, select, textarea")) return;
    if (key == "Escape") leave();
    // Arrows belong to a formula or table that scrolls, while it has the focus.
    if (!by || target.tabIndex == 0 && target.matches(scrollers)) return;
    event.preventDefault();
    move(by);
  });

  // Copying. One button moves to the formula that is pointed at, tapped or focused.
  let offered;
  const copier = make("button", { className: "bayes-copy", ariaLive: "polite" });
  copier.onclick = () => navigator.clipboard.writeText(offered.dataset.tex).then(() => worded(copier, "copied"));
  function offer({ target }) {
    const formula = target.closest?.("[data-tex]");
    if (target == copier || formula == offered || !navigator.clipboard) return;
    offered = formula;
    if (!formula) return copier.remove();
    formula.after(worded(copier, "copy"));
    copier.style.cssText = `left:${formula.offsetLeft + formula.offsetWidth}px;top:${formula.offsetTop}px`;
  }
  addEventListener("pointerover", offer);
  addEventListener("focusin", offer);

  // Printing. The stylesheet opens working; Material opens every fold, so solutions are shut again after it.
  let shut = [];
  addEventListener("beforeprint", () => (shut = all(".bayes-fold:not([open])")));
  const print = () => shut.forEach((fold) => (fold.open = fold.matches(".bayes-working")));
  addEventListener("beforeprint", print);
  addEventListener("afterprint", () => shut.splice(0).forEach((fold) => (fold.open = false)));

  // What is too wide scrolls, and then takes a tab stop.
  const scrollers = ".bayes-formula, .bayes-wide, .bayes-scroll, .bayes-diagram, .bayes pre, .bayes code";
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth + 1 || dock?.contains(target)) target.tabIndex = 0;
      else if (target.dataset.tex) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });

  function start() {
    stop();
    watcher.disconnect();
    all(scrollers).forEach((each) => watcher.observe(each));
    for (const section of all(".bayes-section:not(:has(.bayes-walk))")) {
      const [first, second] = all(".bayes-step", section);
      if (second) first.before(worded(make("button", { className: "bayes-walk", onclick: () => go(first) }), "walk"));
    }
    titles = document.title.split(" // ");
    if (languages.length > 1 && !switcher?.isConnected) addSwitch();
    choose(choice);
    follow();
  }
  // Material announces each page, also under instant navigation.
  const begin = () => (window.document$ ? document$.subscribe(start) : start());
  if (document.readyState == "loading") addEventListener("DOMContentLoaded", begin);
  else begin();
})();
