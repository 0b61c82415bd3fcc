interface Store<Key, Item> {
  get(key: Key): Item | undefined;
  set(key: Key, item: Item): unknown;
}

/** What `store` holds under `key`, made on first use. */
export function remembered<Key, Item>(store: Store<Key, Item>, key: Key, make: () => NoInfer<Item>): Item {
  let item = store.get(key);
  if (item === undefined) {
    item = make();
    store.set(key, item);
  }
  return item;
}
