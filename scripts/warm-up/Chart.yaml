apiVersion: v2
name: warm-up
description: >-
  Uses what most charts use, so that rendering it at build time puts that code into V8's code cache.
version: 1.0.0
appVersion: "1.0"
kubeVersion: ">=1.20.0-0"
annotations:
  notes: |
    One line.
keywords: [warm]
maintainers:
  - name: The Fathom project
dependencies:
  - name: part
    version: 1.x.x
    condition: part.enabled
    tags: [parts]
  - name: part
    alias: spare
    version: ~1.0.0
    condition: spare.enabled
