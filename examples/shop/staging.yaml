replicaCount: 2
ingress:
  host: staging.shop.example.com
