apiVersion: v2
name: app
version: 0.1.0
dependencies:
  - {name: cache, version: 0.1.0, condition: cache.enabled}
