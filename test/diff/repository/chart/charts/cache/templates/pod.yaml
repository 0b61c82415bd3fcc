kind: Pod
metadata:
  name: {{ .Release.Name }}-cache
spec:
  memory: {{ .Values.memory }}
  role: cache
