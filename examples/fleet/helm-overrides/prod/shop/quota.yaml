apiVersion: v1
kind: ResourceQuota
metadata:
  name: shop
  namespace: store
spec:
  hard:
    pods: "20"
