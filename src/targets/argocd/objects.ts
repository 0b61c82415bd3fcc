import type { Source } from '../../model/source.ts';
import { GoMap } from '../../model/value.ts';
import { Field } from '../field.ts';

/** A text without this holds no Application, and need not be parsed. */
export const API_VERSION = 'argoproj.io/v1alpha1';
export const APPLICATION_KIND = /kind["']?:\s*["']?Application/;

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

/** The Applications and ApplicationSets in a text. */
export function readApplications(source: Source): Field[] {
  if (!source.text.includes(API_VERSION) || !APPLICATION_KIND.test(source.text)) return [];
  return readObjects(source).filter(
    (object) =>
      object.get('apiVersion').value === API_VERSION && (isSet(object) || object.get('kind').value === 'Application'),
  );
}
