domain: shop.example
shopVersion: 1.6.0
storefront:
  replicas: 1
mailCatcher:
  enabled: true
