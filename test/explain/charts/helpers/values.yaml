domain: example.com
commonLabels:
  team: web
  tier: shared
podLabels:
  tier: pod
annotations:
  link: "https://{{ .Values.domain }}/status"
tls: true
debug: false
security:
  enabled: true
  runAsUser: 1001
  readOnly: true
ports:
  - name: http
    port: 80
  - name: admin
    port: 81
args: [serve, fast]
limits:
  small: { cpu: 1 }
  large: { cpu: 4 }
unused:
  flag: true
