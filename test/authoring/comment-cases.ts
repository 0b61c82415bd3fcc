/** A values.yaml, and the description that helm-docs gives its key `b`. A footnote of what precedes it gives none. */
export const COMMENT_CASES = [
  ['a:\n  x: 1\n  # -- Text\nb: 1\n', ''],
  ['a: 1\n  # -- Text\nb: 1\n', 'Text'],
  ['a: 1\n# -- Text\n\nb: 1\n', ''],
  ['a:\n# -- Text\n\nb: 1\n', 'Text'],
  ['a: 1\n\n# -- Text\n\nb: 1\n', 'Text'],
  ['a:\n  x: 1\n\n  # -- Text\n\nb: 1\n', ''],
  ['a:\n  x: 1\n\n# -- Text\n\nb: 1\n', 'Text'],
  ['a:\n  - x: 1\n# -- Text\n  # More\nb: 1\n', ''],
  ['# -- Text\n\nb: 1\n', ''],
  ['\ufeff# -- Text\nb: 1\n', 'Text'],
  ['a:\n  -\n    # -- Text\n    b: 1\n', 'Text'],
  ['a:\n  - # -- Text\n    b: 1\n', 'Text'],
  ['a:\n  # -- Text\n  - {c: 1}\n  - {b: 1}\n', ''],
];

export const chartWith = (values) => ({
  'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
  'README.md.gotmpl': '{{ template "chart.valuesTable" . }}',
  'values.yaml': values,
});
