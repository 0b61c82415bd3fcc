# Cluster-wide objects: the shared ones, and each cluster's own.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: prod-manifests
  namespace: argocd
spec:
  project: default
  destination:
    name: prod
  source:
    repoURL: https://git.example.com/fleet.git
    targetRevision: HEAD
    path: manifests
    directory:
      recurse: true
      exclude: "*/staging/*"
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: staging-manifests
  namespace: argocd
spec:
  project: default
  destination:
    name: staging
  source:
    repoURL: https://git.example.com/fleet.git
    targetRevision: HEAD
    path: manifests
    directory:
      recurse: true
      exclude: "*/prod/*"
