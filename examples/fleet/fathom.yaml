# yaml-language-server: $schema=../../schema/fathom.schema.json
version: 1
helmVersion: 4
apiVersions: []

clusters:
  prod:
    kubeVersion: "1.33"
    apiVersions: [monitoring.coreos.com/v1]
  staging:
    kubeVersion: "1.34"

apps:
  shop:
    namespace: store
  search:
    namespace: store

repositories:
  https://git.example.com/fleet.git: .
