import type { Command } from './command.ts';
import { OUTPUT, SHOW_ONLY, SHOW_SECRETS, TARGET_FLAGS } from './flags.ts';

export const COMMANDS: readonly Command[] = [
  {
    name: 'template',
    usage: '[NAME] TARGET',
    summary: 'Print the manifests, byte for byte as Helm does',
    examples: ['fathom template shop ./chart -f prod.yaml'],
    flags: [
      SHOW_ONLY,
      { name: 'output-dir', value: 'DIR', help: 'write files there instead; a folder for each release of many' },
      { name: 'release-name', help: "with --output-dir: in a folder of the release's name" },
      { name: 'keep-going', help: 'print the other releases when one fails' },
      { name: 'jobs', short: 'j', value: 'COUNT', help: 'threads to render on (default: as many as pay)' },
      { name: 'debug', help: 'print the merged values on stderr' },
      SHOW_SECRETS,
    ],
    shared: TARGET_FLAGS,
    load: () => import('./commands/template.ts'),
  },
  {
    name: 'values',
    usage: '[NAME] TARGET',
    summary: 'Print the merged values',
    examples: ['fathom values ./chart -f prod.yaml --origins'],
    flags: [
      { name: 'origins', help: 'add the file and line of each value' },
      { name: 'supplied', help: "leave out the charts' defaults" },
      OUTPUT,
      SHOW_SECRETS,
    ],
    shared: TARGET_FLAGS,
    load: () => import('./commands/values.ts'),
  },
  {
    name: 'why',
    usage: 'KEY [NAME] TARGET',
    summary: 'Show who set a key, what that overrode, and which fields it reaches',
    examples: ['fathom why image.tag ./chart -f prod.yaml', 'fathom why --field Deployment/shop:spec.replicas ./chart'],
    flags: [
      { name: 'field', value: 'KIND/NAME:PATH', help: 'start from a manifest field instead of a key' },
      { name: 'all', help: 'list every field, however many; in a fleet, explain each release in full' },
      OUTPUT,
      SHOW_SECRETS,
    ],
    shared: TARGET_FLAGS,
    load: () => import('./commands/why.ts'),
  },
  {
    name: 'blame',
    usage: '[NAME] TARGET',
    summary: 'Show each rendered line with its template line and the values behind it',
    examples: ['fathom blame ./chart -f prod.yaml --layer prod.yaml'],
    flags: [
      { name: 'resource', value: 'KIND[/NAME]', list: 'comma', help: 'only this resource' },
      SHOW_ONLY,
      { name: 'layer', value: 'FILE', list: 'comma', help: 'only the lines that this file or flag touches' },
      { name: 'includes', help: 'add the chain of includes behind each line' },
      OUTPUT,
      SHOW_SECRETS,
    ],
    shared: TARGET_FLAGS,
    load: () => import('./commands/blame.ts'),
  },
];
