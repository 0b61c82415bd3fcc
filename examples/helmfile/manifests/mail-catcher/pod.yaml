apiVersion: v1
kind: Pod
metadata:
  name: mail-catcher
spec:
  containers:
    - name: smtp
      image: registry.example/mail-catcher:1.2.0
