replicaCount: 6
image:
  tag: "1.6.0"
global:
  logging:
    level: error
env:
  - name: PAYMENTS
    value: live
resources:
  limits:
    cpu: null
autoscaling:
  enabled: true
ingress:
  enabled: true
