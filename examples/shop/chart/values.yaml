# -- How many pods to run. Ignored under autoscaling.
replicaCount: 1

image:
  # -- Where the image is.
  repository: registry.example.com/shop
  # -- The image's tag.
  # @default -- the chart's appVersion
  tag: ""

global:
  logging:
    # -- The log level of every component that sets none of its own.
    level: info

# -- Settings for the shop's config file. They outrank those that the chart derives.
config: {}

# -- Environment variables.
env:
  - name: CURRENCY
    value: EUR

# -- Requests and limits.
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    cpu: 500m
    memory: 256Mi

autoscaling:
  # -- Let a HorizontalPodAutoscaler choose the number of pods.
  enabled: false
  # -- The most pods that it may choose.
  maxReplicas: 5

ingress:
  # -- Reach the shop from outside the cluster.
  enabled: false
  # -- The public host name.
  host: shop.example.com

database:
  # -- The database's host.
  host: postgres
  # -- The database's password.
  password: ""
