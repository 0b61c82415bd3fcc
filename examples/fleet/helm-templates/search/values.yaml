shards: 1
image:
  repository: registry.example.com/search
  tag: 2.1.0
