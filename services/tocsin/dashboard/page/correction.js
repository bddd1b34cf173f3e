// Correcting a post's types and priority.

import { formDialog } from "./dialog.js";
import { h } from "./dom.js";
import { LEVELS, readable, typeGroups, typeName } from "./format.js";
import { overview, source } from "./source.js";

const choices = (legend, inputs) =>
  h("fieldset", h("legend", legend), inputs.map(([input, name]) => h("label.choice", input, name)));

export function correct(post) {
  const level = (value) => {
    const checked = value === post.priority_level;
    return [h("input", { type: "radio", name: "level", value, checked, required: true }), value];
  };
  const type = (value) => [
    h("input", { type: "checkbox", name: "type", value, checked: post.types.includes(value) }),
    typeName(value).name,
  ];
  formDialog({
    heading: "Correct the labels",
    fields: [
      h("blockquote.text", { dir: "auto" }, readable(post.text)),
      choices("Priority", LEVELS.slice(0, 4).map(level)),
      typeGroups(overview.types).map(([group, types]) => choices(group, types.map(type))),
    ],
    save(form) {
      // The best type stays first.
      const chosen = form.getAll("type");
      const types = [...new Set([...post.types.filter((t) => chosen.includes(t)), ...chosen])];
      if (!types.length) throw new Error("Choose at least one type.");
      return source.correct(post.key, { types, priority_level: form.get("level") });
    },
    other: post.corrected && ["Remove correction", () => source.correct(post.key)],
  });
}
