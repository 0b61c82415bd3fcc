# One Application for each helm-overrides/<cluster>/<app>.
# It takes two sources, since one source either runs Helm or deploys raw manifests.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: apps
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://git.example.com/fleet.git
        revision: HEAD
        directories:
          - path: helm-overrides/*/*
  template:
    metadata:
      name: "{{ index .path.segments 1 }}-{{ .path.basename }}"
    spec:
      project: default
      destination:
        name: "{{ index .path.segments 1 }}"
        namespace: store
      sources:
        - repoURL: https://git.example.com/fleet.git
          targetRevision: HEAD
          path: helm-templates/{{ .path.basename }}
          helm:
            releaseName: "{{ .path.basename }}"
            valueFiles:
              - /{{ .path.path }}/custom-values.yaml
        - repoURL: https://git.example.com/fleet.git
          targetRevision: HEAD
          path: "{{ .path.path }}"
          directory:
            recurse: true
            exclude: custom-values.yaml
