// Building elements. Whatever comes from a file or the server goes into the page as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// `subject` tells a screen reader which of several buttons with the same label this is.
export function button(label, subject, onclick) {
  return element("button", { type: "button", className: "small", ariaLabel: `${label}: ${subject}`, onclick }, label);
}

// Hides an element that has nothing to say. The same words are not written twice, or they would be read out twice.
export function say(id, text) {
  $(id).hidden = !text;
  if ($(id).textContent !== (text || "")) $(id).textContent = text || "";
}

// Replacing children that look the same would only take the keyboard's focus away.
export function fill(parent, children) {
  const same = (child, i) => child.isEqualNode(parent.children[i]);
  if (children.length !== parent.children.length || !children.every(same)) parent.replaceChildren(...children);
}

// A server on a lab's network often speaks plain HTTP, where browsers withhold `navigator.clipboard`.
export function copy(text, pressed) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  pressed.dataset.label ??= pressed.textContent;
  pressed.textContent = copied ? "Copied" : "The browser refused to copy";
  setTimeout(() => (pressed.textContent = pressed.dataset.label), 2000);
}
