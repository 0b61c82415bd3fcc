import { helmFunctions } from '../functions/helm.ts';
import { renderText } from '../gotemplate/render-text.ts';
import { FathomError } from '../model/errors.ts';
import type { HelmProfile } from '../model/profile.ts';
import type { Chart } from './chart.ts';
import { satisfies } from './dependency-graph.ts';
import { kubeVersionOf } from './objects/capabilities.ts';
import type { Release } from './release.ts';

const MOST_NAME_LENGTH = 53;
const NAME_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

/** For `--name-template`. */
export const releaseNameFromTemplate = (template: string, profile: HelmProfile): string =>
  renderText(template, null, helmFunctions(profile));

/** Refuses what Helm refuses before it runs a template. */
export function checkInstallable({ name, settings }: Release, { metadata }: Chart): void {
  if (name.length > MOST_NAME_LENGTH || !name.split('.').every((label) => NAME_LABEL.test(label))) {
    throw new FathomError(`"${name}" is not a valid release name`, {
      hint: `Use at most ${MOST_NAME_LENGTH} lower-case letters, digits, - and dots, with a letter or digit at each end.`,
    });
  }
  if (settings.profile.checksChartApiVersion && !['v1', 'v2'].includes(metadata.apiVersion)) {
    throw new FathomError(`a chart's apiVersion must be v1 or v2, not ${metadata.apiVersion}`, {
      place: metadata.places.get('apiversion'),
    });
  }
  if (metadata.type === 'library') {
    throw new FathomError(`${metadata.name} is a library chart, which cannot be rendered alone`, {
      place: metadata.places.get('type'),
      hint: 'Render a chart that depends on it.',
    });
  }
  const { plain, full } = kubeVersionOf(settings);
  if (metadata.kubeVersion && !satisfies(plain, metadata.kubeVersion)) {
    throw new FathomError(`the chart requires Kubernetes ${metadata.kubeVersion}, which ${full} is not`, {
      place: metadata.places.get('kubeversion'),
      hint: "Give your cluster's version with --kube-version.",
    });
  }
}
