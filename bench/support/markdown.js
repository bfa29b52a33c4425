/** Prints a Markdown table whose columns after the first `textColumns` hold numbers. */
export function printTable(heads, rows, textColumns = 1) {
  const rule = heads.map((_, column) => (column < textColumns ? '---' : '--:'));
  console.log([heads, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join(''));
}
