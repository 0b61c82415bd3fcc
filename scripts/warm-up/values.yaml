# A comment
name: 'warm'
nothing:
count: 3
ratio: 0.5
text: |
  first {{ .Release.Name }}
  second
since: 2024-01-02
anchored: &anchor {a1: 1, a2: 12345678.5}
aliased: *anchor
folded: one
  two
quoted: "a\tb"
empty: {}
global: {labels: {tier: web}}
ports:
  - name: http
    port: 80
  - {name: https, port: 443}
part:
  enabled: true
spare:
  enabled: false
