replicas: 6
image:
  tag: 1.5.2
