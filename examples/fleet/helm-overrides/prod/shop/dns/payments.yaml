apiVersion: v1
kind: Service
metadata:
  name: payments
  namespace: store
spec:
  type: ExternalName
  externalName: payments.example.com
