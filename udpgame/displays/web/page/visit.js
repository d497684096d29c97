// What the browser remembers between connections, and says in its hello. ../hello.py reads it.
// A tab keeps its session and its place. The browser keeps the visitor's identity and name.

/** @typedef {{hello: {name: string}, query: string, link: string, qr: string[]}} Place */

export class Visit {
  #tab = storage(() => sessionStorage);
  #browser = storage(() => localStorage);

  hello() {
    const query = new URLSearchParams(location.search);
    const fromLink = {
      room: query.get("room") ?? "",
      game: query.get("game") ?? "",
      watch: query.has("watch") || query.has("projector"),
      projector: query.has("projector"),
    };
    /** @type {Place | null} */
    const place = JSON.parse(this.#tab.getItem("place") ?? "null");
    // If the address is another, the visitor has followed a new link in the same tab.
    const resume = place?.query === location.search;
    return {
      session: token(this.#tab, "session"),
      identity: token(this.#browser, "identity"),
      name: this.#browser.getItem("name") ?? "",
      projector: this.#tab.getItem("projector") === "true",
      ...place?.hello,
      ...(resume ? {} : fromLink),
      resume,
    };
  }

  /** @param {Place} place */
  moveTo(place) {
    this.#tab.setItem("place", JSON.stringify(place));
    this.#browser.setItem("name", place.hello.name);
    history.replaceState(null, "", location.pathname + place.query);
  }

  /** @param {boolean} isOn */
  setProjector(isOn) {
    this.#tab.setItem("projector", String(isOn));
  }

  /** Start the next connection with a session of its own, and with the question of a name. */
  end() {
    this.#tab.setItem("place", "null");
    this.#tab.setItem("session", "");
  }
}

/** @typedef {Pick<Storage, "getItem" | "setItem">} Store */

/**
 * A browser that blocks cookies refuses storage too. Then nothing survives a reload.
 * @param {() => Storage} open
 * @returns {Store}
 */
function storage(open) {
  try {
    open().setItem("writable", "");
    return open();
  } catch {
    const items = new Map();
    return { getItem: (key) => items.get(key) ?? null, setItem: (key, value) => items.set(key, value) };
  }
}

/**
 * @param {Store} store
 * @param {string} key
 */
function token(store, key) {
  const kept = store.getItem(key) || crypto.getRandomValues(new Uint32Array(4)).join("-");
  store.setItem(key, kept);
  return kept;
}
