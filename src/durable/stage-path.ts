/**
 * A stage's name, with its key, or else with the number of stages of that name that began before it. One with no name
 * is a cached call, or stands for the failures that came before a stage.
 */
export type Segment = [name: string, keyOrNumber: string | number];

/** From the outermost stage inwards. Its JSON is the stage's key in the store. */
export type StagePath = Segment[];

/** As in `chapter[intro] > page#2`. */
export function labelOf(path: StagePath): string {
  return path
    .filter(([name]) => name !== '')
    .map(([name, which]) => (typeof which === 'string' ? `${name}[${which}]` : which ? `${name}#${which + 1}` : name))
    .join(' > ');
}
