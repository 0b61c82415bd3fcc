import { execFileSync } from 'node:child_process';

export const git = (folder: string, ...args: string[]): string =>
  execFileSync(
    'git',
    ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false', ...args],
    { cwd: folder, encoding: 'utf8', stdio: 'pipe' },
  );

/** Makes a repository of a folder, with all in it committed. */
export function commitAll(folder: string): string {
  git(folder, 'init');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-m', 'Start');
  return folder;
}
