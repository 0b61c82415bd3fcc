// Measures Fathom beside Helm and Helmfile, which must be on the PATH, on the charts in a folder.
// Usage: npm run bench -- [FOLDER] [--charts N]
import { spawn, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Analysis, openTarget, render } from '../dist/index.js';

const CLUSTERS = 20;
const HELMFILE_CLUSTERS = 5;
const ROUNDS = 7;
const FATHOM = [process.execPath, resolve(import.meta.dirname, '../bin/fathom.cjs')];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { charts: { type: 'string', default: '10' } },
});
const root = mkdtempSync(join(tmpdir(), 'fathom-bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
// Loading extra certificates adds some 50 ms to the start of any Node program.
const env = {
  ...process.env,
  NODE_EXTRA_CA_CERTS: undefined,
  KUBECONFIG: join(root, 'none'),
  HELMFILE_UPGRADE_NOTICE_DISABLED: '1',
};

function chartsIn(folder: string): string[] {
  if (existsSync(join(folder, 'Chart.yaml'))) return [folder];
  const folders = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !entry.name.startsWith('.'),
  );
  return folders.flatMap(({ name }) => chartsIn(join(folder, name)));
}

/** Wall time in milliseconds. */
function timed([program, ...args]: readonly string[]): Promise<number> {
  const started = performance.now();
  return new Promise((done, fail) => {
    const child = spawn(program!, args, { cwd: root, env, stdio: ['ignore', 'pipe', 'pipe'] });
    let complaint = '';
    child.stdout.resume();
    child.stderr.on('data', (text) => {
      complaint += text;
    });
    child
      .on('error', fail)
      .on('close', (status) =>
        status === 0
          ? done(performance.now() - started)
          : fail(new Error(`${program} ${args.join(' ')} failed:\n${complaint.slice(-2000)}`)),
      );
  });
}

/** The highest resident size that Linux reports while the program runs. */
async function peakMemory([program, ...args]: readonly string[]): Promise<string> {
  const child = spawn(program!, args, { cwd: root, env, stdio: 'ignore' });
  let kibibytes = 0;
  const sample = () => {
    try {
      kibibytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] ?? kibibytes);
    } catch {
      // The program has ended, or this is not Linux.
    }
  };
  const timer = setInterval(sample, 2);
  await new Promise((done) => child.on('close', done));
  clearInterval(timer);
  return kibibytes > 0 ? `${Math.round(kibibytes / 1024)} MiB` : 'unknown';
}

async function median(measure: () => number | Promise<number>, rounds = ROUNDS): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) times.push(await measure());
  return times.sort((a, b) => a - b)[rounds >> 1]!;
}

const inProcess = (work: () => unknown) =>
  median(() => {
    const started = performance.now();
    work();
    return performance.now() - started;
  }, 3 * ROUNDS);

const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
const ms = (time: number) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
const comparison = (theirs: number, ours: number) => [ms(theirs), ms(ours), `${(theirs / ours).toFixed(1)}x`];

const renders = (chart: string) =>
  spawnSync('helm', ['template', 'bench', chart], { env, stdio: 'ignore' }).status === 0;
const apps: string[] = [];
for (const chart of chartsIn(resolve(process.env.INIT_CWD ?? '.', positionals[0] ?? 'examples'))) {
  const app = basename(chart);
  if (apps.length >= Number(flags.charts) || apps.includes(app) || !renders(chart)) continue;
  cpSync(chart, join(root, 'helm-templates', app), { recursive: true, dereference: true });
  apps.push(app);
}
if (apps.length === 0) throw new Error('Helm renders no chart in that folder, or is not on the PATH');

const releases = apps.flatMap((app) =>
  Array.from({ length: CLUSTERS }, (_, cluster) => ({
    app,
    cluster,
    values: `helm-overrides/c${cluster}/${app}/custom-values.yaml`,
  })),
);
for (const { cluster, values } of releases) {
  mkdirSync(join(root, values, '..'), { recursive: true });
  writeFileSync(join(root, values), `global: {bench: c${cluster}}\n`);
}
const templateArguments = ({ app, values }: (typeof releases)[number]) => [
  'template',
  app,
  `helm-templates/${app}`,
  '-f',
  values,
  '--include-crds',
];

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
row('Chart', 'Helm', 'Fathom, cold', 'Speed', 'Warm', 'Warm, traced', "Helm's memory", "Fathom's");
row(...Array(8).fill('---'));
for (const release of releases.filter(({ cluster }) => cluster === 0)) {
  const [theirs, ours] = [['helm'], FATHOM].map((program) => [...program, ...templateArguments(release)]) as [
    string[],
    string[],
  ];
  const [loaded] = (await openTarget({ target: join(root, 'helm-templates', release.app), includeCrds: true }))
    .releases;
  const cold = comparison(await median(() => timed(theirs)), await median(() => timed(ours)));
  const warm = [await inProcess(() => render(loaded)), await inProcess(() => new Analysis(loaded))];
  row(release.app, ...cold, ...warm.map(ms), await peakMemory(theirs), await peakMemory(ours));
}

async function helmOnEveryCore(): Promise<number> {
  const started = performance.now();
  const queue = releases.values();
  const work = async () => {
    for (const release of queue) await timed(['helm', ...templateArguments(release)]);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return performance.now() - started;
}

console.log();
row('Workload', 'Reference', 'Fathom', 'Speed', "Fathom's memory");
row(...Array(5).fill('---'));
const fleet = [...FATHOM, 'template', '.'];
row(
  `${releases.length} releases, against Helm on every core`,
  ...comparison(await helmOnEveryCore(), await median(() => timed(fleet), 3)),
  await peakMemory(fleet),
);

const declared = releases
  .filter(({ cluster }) => cluster < HELMFILE_CLUSTERS)
  .map(({ app, cluster, values }) => ({
    name: app,
    namespace: `c${cluster}`,
    chart: `./helm-templates/${app}`,
    values: [values],
  }));
writeFileSync(join(root, 'helmfile.yaml'), `releases: ${JSON.stringify(declared)}\n`);
const helmfile = [...FATHOM, 'template', 'helmfile.yaml'];
const reference = await timed(['helmfile', '--skip-deps', '--skip-refresh', 'template']);
row(
  `${declared.length} releases, against Helmfile`,
  ...comparison(reference, await median(() => timed(helmfile), 3)),
  await peakMemory(helmfile),
);
