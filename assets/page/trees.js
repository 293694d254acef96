// Trees of Dash components, as JSON.

/** @param {unknown} node @returns {node is Component} */
const isComponent = (node) => typeof node === "object" && node !== null && "type" in node && "props" in node;

/** @type {(node: unknown, id: string) => Component | undefined} */
export function find(node, id) {
  if (Array.isArray(node)) return node.map((each) => find(each, id)).find(Boolean);
  if (isComponent(node)) return node.props.id === id ? node : find(node.props.children, id);
}

/**
 * The props to set, by id, that turn one tree into the other. Null says that it takes a parent with an id.
 * @type {(old: unknown, next: unknown) => [string, Record<string, unknown>][] | null}
 */
export function differences(old, next) {
  if (JSON.stringify(old) === JSON.stringify(next)) return [];
  if (Array.isArray(old) && Array.isArray(next) && old.length === next.length) {
    const each = next.map((node, place) => differences(old[place], node));
    return each.includes(null) ? null : each.flatMap((found) => found ?? []);
  }
  if (!isComponent(old) || !isComponent(next) || old.type !== next.type) return null;
  if (old.props.id !== next.props.id) return null;
  const inside = differences(old.props.children, next.props.children);
  const changed = Object.keys({ ...old.props, ...next.props }).filter((name) =>
    name === "children" ? !inside : JSON.stringify(old.props[name]) !== JSON.stringify(next.props[name]),
  );
  if (changed.length === 0) return inside;
  if (typeof next.props.id !== "string") return null;
  return [
    [next.props.id, Object.fromEntries(changed.map((name) => [name, next.props[name]]))],
    ...(inside ?? []),
  ];
}
