- id: fathom-lint
  name: fathom lint
  description: Finds Helm overrides that do nothing, or not what they seem to.
  entry: fathom lint
  language: node
  files: \.(ya?ml|gotmpl|tpl|json)$
  # A values file is judged with its whole target, which `args` names.
  pass_filenames: false
