export const flush = async () => {};
export const step = (_name, work) => work();
