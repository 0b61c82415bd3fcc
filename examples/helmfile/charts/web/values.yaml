replicaCount: 1
image:
  repository: ""
  tag: latest
env: {}
