storefront:
  replicas: 3
# No values file reads this key, so it changes nothing.
apiReplicas: 4
mailCatcher:
  enabled: false
