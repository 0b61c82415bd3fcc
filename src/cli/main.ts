import { WORKER_ARGV } from './command.ts';
import { run } from './run.ts';

const words = process.argv.slice(2);

if (words.join(' ') === WORKER_ARGV.join(' ')) import('./commands/template-worker.ts').then(({ serve }) => serve());
else {
  run(words).then((status) => {
    process.exitCode = status;
  });
}
