// Text and names reach the page only as text nodes, through `element` and `replaceChildren`.

const EXAMPLE =
  "Steve Jobs started Apple in California, and for years its computers competed with Windows. " +
  "A year on Mercury, the planet closest to the Sun, lasts only 88 days. " +
  "Volcanoes line the island of Java, where most people in Indonesia live.";

const CAUSES = {
  prior: "Decided by the prior: the name alone leads to this entity.",
  senses: "Decided by the senses: the words around the name tipped it.",
  document: "Decided by the document: the other names or the wider text tipped it.",
  threshold: "No candidate is likely enough to pass the threshold.",
  "unknown name": "The index has no entity of this name.",
  pin: "Decided by a rule: this name is pinned.",
  block: "Decided by a rule: the likeliest entity is blocked.",
  types: "Decided by a rule: the likeliest entity is not of a wanted type.",
};

const [form, input, status, result, why] = ["form", "text", "status", "result", "why"].map((id) =>
  document.getElementById(id),
);
const invitation = why.firstElementChild;
let pending = new AbortController();

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** Call the API, and give up the call before, so that a late answer never replaces a newer one. */
async function call(path, request, show, fail) {
  pending.abort();
  const { signal } = (pending = new AbortController());
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal,
    });
    const answer = await response.json();
    if (response.ok) show(answer.ents);
    else fail(answer.detail);
  } catch {
    if (!signal.aborted) fail("The server did not answer. Is it still running?");
  }
}

function report(message, className = "") {
  status.textContent = message;
  status.className = className;
}

function link() {
  const text = input.value;
  result.hidden = true;
  why.replaceChildren(invitation);
  report("Linking…");
  call(
    "link",
    { text, keep_nil: true },
    (links) => showLinks(text, links),
    (message) => report(message, "error"),
  );
}

function showLinks(text, links) {
  const points = Array.from(text); // Offsets count code points, and a string's indices do not.
  const marked = new DocumentFragment();
  let done = 0;
  for (const { start, end, text: name, kb_id: id } of links) {
    const button = element("button", id === "NIL" ? "mention nil" : "mention", name);
    button.dataset.id = id;
    button.onclick = () => explain(button, text, [start, end]);
    marked.append(points.slice(done, start).join(""), button);
    done = end;
  }
  marked.append(points.slice(done).join(""));
  result.replaceChildren(marked);
  result.hidden = !links.length;
  const linked = links.filter(({ kb_id: id }) => id !== "NIL").length;
  report(links.length ? `Linked ${linked} of ${links.length}. Click a name.` : "Found no names.");
}

function explain(button, text, within) {
  result.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
  button.setAttribute("aria-pressed", "true");
  const show = (...nodes) => {
    why.replaceChildren(...nodes);
    why.scrollTop = 0;
  };
  call(
    "explain",
    { text, within },
    ([mention]) => show(...[heading, clues, candidates, senses].flatMap((part) => part(mention))),
    (message) => show(element("p", "error", message)),
  );
}

/** An article's title tells namesakes apart, as a label does not. */
function nameOf({ title, label }) {
  return element("bdi", "", title || label);
}

function anchor(entity) {
  if (!/^https?:\/\//i.test(entity.url)) return nameOf(entity);
  const node = element("a", "", nameOf(entity));
  return Object.assign(node, { href: entity.url, target: "_blank", rel: "noopener noreferrer" });
}

function heading({ text, kb_id: id, decided_by: cause, candidates: [best] }) {
  const target = id === "NIL" ? "NIL" : anchor(best.entity);
  return [element("h2", "", element("bdi", "", text), " → ", target), element("p", "", CAUSES[cause])];
}

function signed(value, digits) {
  return (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
}

function change(value) {
  if (Math.abs(value) < 0.005) return element("td", "zero", "·");
  return element("td", value > 0 ? "for" : "against", signed(value, 2));
}

function candidates({ candidates: shares }) {
  if (!shares.length) return [];
  const parts = ["senses", "document", ...(shares.some(({ rule }) => rule) ? ["rules"] : [])];
  const titles = ["candidate", "prior", ...parts, "score"].map((title) => element("th", "", title));
  const rows = shares.map((share) => {
    const { id, description } = share.entity;
    const about = [share.rule && `rule: ${share.rule}`, id, description].filter(Boolean).join(" · ");
    const bar = element("span", "bar");
    bar.style.width = `${100 * share.score}%`;
    return element(
      "tr",
      "",
      element("td", "", anchor(share.entity), element("span", "note", about), bar),
      element("td", "", share.prior.toFixed(2)),
      ...parts.map((part) => change(share[part])),
      element("td", "score", share.score.toFixed(2)),
    );
  });
  return [
    element("table", "", element("thead", "", element("tr", "", ...titles)), element("tbody", "", ...rows)),
    element(
      "p",
      "note",
      "The prior is the score of the name alone. The senses add the words around it, " +
        "and the document adds the other names and the rest of the text.",
    ),
  ];
}

function clues({ clues: found, candidates: [best] }) {
  if (!found.length) return [];
  const chips = found.map(({ text, weight }) =>
    element("li", weight > 0 ? "for" : "against", element("bdi", "", text), ` ${signed(weight, 1)}`),
  );
  return [
    element("h3", "", "Words for and against ", nameOf(best.entity)),
    element("ul", "chips", ...chips),
    element("p", "note", "What each word adds to its log-odds."),
  ];
}

function senses({ word_senses: found }) {
  if (!found.length) return [];
  return [
    element("h3", "", "Words nearest to the chosen sense"),
    ...found.map(({ word, nearest }) =>
      element("p", "", element("strong", "", word), `: ${nearest.join(", ")}`),
    ),
  ];
}

form.onsubmit = (event) => {
  event.preventDefault();
  link();
};
input.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};
document.getElementById("example").onclick = () => {
  input.value = EXAMPLE;
  link();
};
