import type { Source } from '../../model/source.ts';
import { didYouMean } from '../../model/spelling.ts';
import { GoMap } from '../../model/value.ts';
import { Field } from '../field.ts';

/** A text without this holds no Application, and need not be parsed. */
export const API_VERSION = 'argoproj.io/v1alpha1';
export const APPLICATION_KIND = /kind["']?:\s*["']?Application/i;

/** The Kubernetes objects in a text, with the items of a List in its place. */
export function readObjects(source: Source): Field[] {
  const unpack = (object: Field): Field[] => {
    if (!(object.value instanceof GoMap)) return [];
    const items = object.get('items');
    return Array.isArray(items.value) ? items.items().flatMap(unpack) : [new Field(object.value, object.origin)];
  };
  return Field.read(source, { kind: 'application', name: source.name }).flatMap(unpack);
}

export const isSet = (object: Field): boolean => object.get('kind').value === 'ApplicationSet';

const KINDS = ['Application', 'ApplicationSet'];

/** A misspelt kind is refused, since passing it over would drop its apps in silence. */
function declaresApplications(object: Field): boolean {
  const kind = object.get('kind');
  if (object.get('apiVersion').value !== API_VERSION || typeof kind.value !== 'string') return false;
  if (KINDS.includes(kind.value)) return true;
  const hint = didYouMean(kind.value, KINDS);
  if (hint) throw kind.error(`Argo CD has no kind "${kind.value}"`, hint);
  return false;
}

/** The Applications and ApplicationSets in a text. */
export function readApplications(source: Source): Field[] {
  if (!source.text.includes(API_VERSION) || !APPLICATION_KIND.test(source.text)) return [];
  return readObjects(source).filter(declaresApplications);
}
