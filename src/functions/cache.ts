const MOST_ENTRIES = 2000;

/** Remembers results by text. It starts afresh when full, since templates can compute any number of keys. */
export function cached<Result>(compute: (key: string) => Result): (key: string) => Result {
  const results = new Map<string, Result>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      if (results.size >= MOST_ENTRIES) results.clear();
      result = compute(key);
      results.set(key, result);
    }
    return result;
  };
}
