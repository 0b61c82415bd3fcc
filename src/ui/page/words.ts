export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** Without the number of its tree. */
export const keyName = (key: string): string => key.replace(/^\[\d+\]/, '');

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** The end of a path, which says most. */
export const shortPath = (path: string): string => path.split('/').slice(-2).join('/');

export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(' ');
