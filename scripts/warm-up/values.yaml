# A comment
name: 'warm'
nothing:
count: 3
ratio: 0.5
text: |
  first {{ .Release.Name }}
  second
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
