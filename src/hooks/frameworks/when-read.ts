/** Tells us when the app first reads one of these getters of a framework's result. */
export function whenRead(result: object, getters: readonly string[], look: () => void): void {
  for (const name of getters) {
    if (!(name in result) || Object.hasOwn(result, name)) continue;
    Reflect.defineProperty(result, name, {
      configurable: true,
      get() {
        Reflect.deleteProperty(result, name);
        look();
        return Reflect.get(result, name);
      },
    });
  }
}
