replicas: 1
image:
  repository: registry.example.com/shop
  tag: 1.4.0
