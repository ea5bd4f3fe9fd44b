// The language switch, stepping, copying and printing.
(() => {
  const root = document.documentElement;
  if (root.bayes) return;
  root.bayes = true;
  const languages = JSON.parse(document.currentScript.dataset.bayes);
  const one = (selector, within = document) => within.querySelector(selector);
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const on = addEventListener;
  const make = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  // A control's words follow the reader's language.
  const worded = (made, word, as = "textContent") => {
    Object.assign(made.dataset, { bayesWord: word, as });
    return Object.assign(made, { [as]: speech[word], lang: speech.code });
  };

  // Each row has one of the theme's own phrases in every language. In a phrase, # stands for a number.
  const phrases = JSON.parse(one("#bayes-phrases")?.text || "[]");
  function translate() {
    const authors = ".md-ellipsis, .md-tabs__link, .md-tag, .md-button, [for^=__nav]";
    for (const each of all(`[class^=md-]:not(${authors}), .md-search summary div`))
      for (const node of [...each.childNodes, ...each.attributes]) {
        const text = node.nodeValue?.split(":")[0].trim(), number = text?.match(/\d+/);
        const row = phrases.find((row) => row.includes(text)) || (number && phrases.find((row) => row.includes(text.replace(number, "#"))));
        if (row) node.nodeValue = node.nodeValue.replace(text, row[languages.indexOf(speech)].replace("#", number));
      }
  }

  // Instant navigation would drop a style element, but keeps an adopted sheet.
  const hiding = new CSSStyleSheet();
  document.adoptedStyleSheets.push(hiding);
  const find = (code) => languages.find((language) => language.code == code);
  let choice, speech, titles, switcher;
  function choose(code) {
    const only = find((choice = code));
    speech = only || languages[0];
    if (!languages[1]) return;
    if (only) root.dataset.bayesLanguage = code;
    else delete root.dataset.bayesLanguage;
    root.lang = speech.code;
    const other = `.bayes-l:not([lang="${code}"])`;
    hiding.replaceSync(only ? `${other},.md-search a:has(h2>${other}):not(:has(h2>[lang="${code}"])){display:none!important}` : "");
    translate();
    for (const each of all("[data-bayes-word]")) worded(each, each.dataset.bayesWord, each.dataset.as);
    for (const button of switcher?.children || []) button.ariaPressed = button.value == code;
    if (titles) document.title = titles[languages.indexOf(speech)] ?? titles[0];
  }
  // A browser may forbid storage.
  try { choice = localStorage["bayes-language"]; } catch {}
  const preferred = navigator.languages.flatMap((tag) => [tag, tag.split("-")[0]]).find(find);
  choose(choice == "both" || find(choice) ? choice : preferred || languages[0].code);

  function addSwitch() {
    const buttons = languages.map(({ code, name }) => make("button", { value: code, lang: code }, name));
    buttons.push(worded(make("button", { value: "both" }), "together"));
    switcher = worded(make("div", { className: "bayes-switch", role: "group" }, ...buttons), "language", "ariaLabel");
    for (const button of buttons) button.onclick = () => {
      // The nearest text that shows both before and after keeps its place on the screen.
      const places = all("h1, h2, h3, p, [data-tex]").map((each) => [each, box(each)]);
      choose(button.value);
      const [kept] = places.filter(([each, was]) => was.height && box(each).height && !each.closest(".bayes-dock"))
        .sort(([, a], [, b]) => Math.abs(a.y - 99) - Math.abs(b.y - 99));
      if (kept && scrollY) scrollBy({ top: box(kept[0]).y - kept[1].y, behavior: "instant" });
      try { localStorage["bayes-language"] = choice; } catch {}
    };
    const title = one(".md-header__title");
    if (title) title.after(switcher);
    else (one("[role=main], main") || document.body).prepend(switcher);
  }

  let current, steps, dock;
  const marks = (step) => JSON.parse(step.dataset.focus || "[]");
  const marked = (names, within) => all("[data-mark]", within).filter((each) => names.includes(each.dataset.mark));
  const darken = () => all(".bayes-lit").forEach((each) => each.classList.remove("bayes-lit"));
  function stop() {
    darken();
    dock?.remove();
    current = dock = null;
  }
  // Without the step's address, going back to this page does not start stepping again.
  function end() {
    if (current) history.replaceState(history.state, "", location.href.split("#")[0]);
    stop();
  }
  function leave() {
    one("a", current).focus({ preventScroll: true });
    end();
  }
  const move = (by) => go(steps[steps.indexOf(current) + by] || current);
  function go(step) {
    const section = step.closest(".bayes-section"), block = section.parentNode;
    if (!section.contains(current)) stop();
    darken();
    current = step;
    steps = all(".bayes-step", section);
    for (let fold = step; (fold = fold.parentNode.closest("details")); ) fold.open = true;
    if (!dock) {
      const button = (sign, word, onclick) => worded(make("button", { onclick }, sign), word, "ariaLabel");
      const controls = make("p", {}, button("←", "previous", () => move(-1)), make("span", { role: "status" }),
        button("→", "next", () => move(1)), button("✕", "close", leave));
      section.append((dock = make("div", { className: "bayes-dock" }, controls)));
    }
    // The dock repeats the nearest diagram above, which has usually scrolled out of sight.
    one(".bayes-diagram", dock)?.remove();
    const diagrams = all(".bayes-diagram", block);
    const diagram = diagrams.findLast((each) => each.compareDocumentPosition(step) & 4) || diagrams[0];
    if (diagram && marked(steps.flatMap(marks), diagram)[0]) {
      dock.prepend(Object.assign(diagram.cloneNode(true), { tabIndex: 0 }));
      one("[id]", dock).remove();
    }
    const parts = [section, diagram, one(".bayes-section:not(:has(> .bayes-question))", block)];
    // What follows the step stays dark, since the dock might cover it.
    const lit = parts.flatMap((part) => (part ? marked(marks(step), part) : [])).filter((each) => dock.contains(each) || step.compareDocumentPosition(each) != 4);
    for (const each of [step, ...lit]) each.classList.add("bayes-lit");

    const [previous, count, next] = dock.lastChild.children, at = steps.indexOf(step) + 1;
    count.textContent = `${at} / ${steps.length}`;
    previous.ariaDisabled = at == 1;
    next.ariaDisabled = at == steps.length;
    history.replaceState(history.state, "", "#" + step.id);
    if (!dock.contains(document.activeElement)) Object.assign(step, { tabIndex: -1 }).focus({ preventScroll: true });

    // The step starts under the header. If what is lit needs more room, the graph shrinks, and then the title gives way.
    const top = box(step).y - 64 - (one(".bayes-controls", step.closest(".bayes"))?.offsetHeight || 0);
    const bottom = Math.max(top, ...all(".bayes-lit", step).map((each) => box(each).bottom)) + 8;
    dock.style.cssText = `--room:${innerHeight - bottom + top - 24}px`;
    scrollBy({ top: Math.max(top, bottom - box(dock).y), behavior: matchMedia("(prefers-reduced-motion)").matches ? "instant" : "smooth" });
  }
  function follow() {
    const step = document.getElementById(location.hash.slice(1));
    if (step?.matches(".bayes-step")) go(step);
  }
  on("hashchange", follow);
  const modified = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  on("click", (event) => {
    if (modified(event) || !event.target.matches?.(".bayes-step-title > a")) return;
    event.preventDefault();
    event.stopPropagation();
    go(event.target.closest(".bayes-step"));
  }, true);
  const scrolls = (each) => each.scrollWidth > each.clientWidth + 1;
  on("keydown", (event) => {
    const { key, target } = event, by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!current || modified(event) || target.matches("input, select, textarea")) return;
    if (key == "Escape") leave();
    if (!by || (target.tabIndex == 0 && scrolls(target))) return;
    event.preventDefault();
    move(by);
  });

  // One button moves to the formula that is pointed at, tapped or focused.
  let offered;
  const copier = make("button", { className: "bayes-copy", ariaLive: "polite" });
  copier.onclick = () => navigator.clipboard.writeText(offered.dataset.tex).then(() => worded(copier, "copied"));
  function offer({ target, pointerType }) {
    const formula = target.closest?.("[data-tex]");
    if (target == copier || formula == offered || pointerType == "touch" || !navigator.clipboard) return;
    offered = formula;
    if (!formula) return copier.remove();
    formula.after(worded(copier, "copy"));
    copier.style.cssText = `left:${formula.offsetLeft + formula.offsetWidth}px;top:${formula.offsetTop}px`;
  }
  on("pointerover", offer);
  on("focusin", offer);

  // Material opens every fold for print, so the stylesheet hides the solutions that were shut.
  const unfold = (open) => all(open ? ".bayes-fold:not([open])" : ".bayes-shut").forEach((fold) => {
    fold.open = fold.classList.toggle("bayes-shut", open);
  });
  on("beforeprint", () => unfold(true));
  on("afterprint", () => unfold(false));

  // What scrolls or can be copied takes a tab stop. A wide graph starts at its query.
  const watcher = new ResizeObserver((entries) => entries.forEach(({ target }) => {
    // A table can widen inside its box, as when its font arrives.
    if (target.rows) target = target.parentNode;
    if (target.dataset.tex || scrolls(target)) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
    const asked = one(".bayes-query", target);
    if (asked) target.scrollLeft += box(asked).x - innerWidth / 2;
  }));

  // Frames were computed when the site was built: a control only picks one.
  function vary(panel) {
    const groups = [...panel.children], frame = panel.nextElementSibling, open = {};
    const stores = all(`[data-frames="${panel.dataset.controls}"]`).map((each) => [each.previousElementSibling, ...JSON.parse(each.content.textContent)]);
    const position = () => groups.reduce((before, group) => {
      const input = one("[type=range], :checked", group), values = all("output > span, label", group);
      values.forEach((value, at) => value.classList.toggle("bayes-chosen", at == input.value));
      input.ariaValueText = input.type == "range" ? values[input.value].innerText : null;
      return before * values.length + +input.value;
    }, 0);
    panel.hidden = false;
    position();
    panel.oninput = () => {
      const at = position();
      end();
      for (const fold of all("details", frame)) open[fold.dataset.fold] = fold.open;
      for (const [shown, parts, frames] of stores) {
        shown.innerHTML = frames[at].map((part) => parts[part]).join("");
        // The outline repeats a heading, and any answer in it.
        const heading = shown.closest("h1, h2, h3, h4, h5, h6");
        for (const link of heading ? all(":is(nav, .toc) a") : []) if (decodeURI(link.hash) == "#" + heading.id) {
          const label = one(".md-ellipsis", link) || link;
          label.innerHTML = heading.innerHTML;
          one(".headerlink", label)?.remove();
        }
      }
      for (const fold of all("details", frame)) fold.open = open[fold.dataset.fold] ?? fold.open;
      enhance();
    };
  }

  function enhance() {
    stop();
    watcher.disconnect();
    all("[data-tex], .bayes-wide, .bayes-scroll, .bayes-table, .bayes-diagram, .bayes code").forEach((each) => watcher.observe(each));
    for (const section of all(".bayes-section:not(:has(.bayes-walk))")) {
      const [first, second] = all(".bayes-step", section);
      if (second) first.before(worded(make("button", { className: "bayes-walk", onclick: () => go(first) }), "walk"));
    }
  }

  function start() {
    enhance();
    all(".bayes-controls").forEach(vary);
    // With Korean among the languages, a title without Hangul is no pair.
    titles = find("ko") && !/\p{sc=Hangul}/u.test(document.title) ? [document.title] : document.title.split(" // ");
    if (languages[1] && !switcher?.isConnected) addSwitch();
    choose(choice);
    follow();
  }
  // Material announces each page, also under instant navigation.
  function begin() {
    if (window.document$) document$.subscribe(start);
    else start();
    if (phrases[0]) new MutationObserver(translate).observe(document.body, { childList: true, subtree: true });
  }
  if (document.readyState == "loading") on("DOMContentLoaded", begin);
  else begin();
})();
