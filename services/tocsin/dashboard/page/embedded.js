// A report's data, behind the same questions as the API. It can only search what the report holds.

const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

export function embedded(data) {
  const overview = { ...data.overview, watchlists: [] };

  function meets(item, query) {
    const posts = item.title === undefined ? [item] : [item, ...data.posts[item.key].items];
    const text = plain(posts.map((post) => post.title ?? post.text ?? "").join("\n"));
    const words = plain(query.get("q") ?? "").match(/"[^"]*"|\S+/g) ?? [];
    const among = (name, values) =>
      !query.has(name) || query.getAll(name).some((wanted) => values.includes(wanted));
    const time = (value) => Date.parse(value);
    const since = query.has("hours")
      ? time(overview.clock) - 3_600_000 * query.get("hours")
      : time(query.get("since"));
    return (
      words.every((word) => text.includes(word.replaceAll('"', ""))) &&
      among("type", posts.flatMap((post) => post.types)) &&
      among("level", [item.level ?? item.priority_level ?? "Unassessed"]) &&
      !(time(item.last_seen ?? item.created_at) < since) &&
      !(time(item.first_seen ?? item.created_at) >= time(query.get("until")))
    );
  }

  return {
    live: false,
    overview: async () => overview,
    holds: (key) => Object.hasOwn(data.details, key),

    async list(kind, query) {
      const held = kind !== "posts" ? data[kind] : (data.posts[query.get("event")] ?? data.queue);
      const found = held.items.filter((item) => meets(item, query));
      const start = Number(query.get("cursor"));
      const end = start + 30;
      return {
        items: found.slice(start, end),
        total: found.length,
        next: end < found.length ? String(end) : null,
        part: held.total > held.items.length && [held.items.length, held.total],
      };
    },

    async event(key) {
      if (this.holds(key)) return data.details[key];
      throw Object.assign(new Error("This report does not hold that event."), { status: 404 });
    },
  };
}
