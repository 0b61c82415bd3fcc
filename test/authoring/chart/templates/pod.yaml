kind: Pod
metadata:
  name: app
  labels: {{ toJson .Values.labels }}
spec:
  replicas: {{ .Values.replicas }}
  image: "app:{{ .Values.image.tag }}"
  securityContext: {{ toJson .Values.securityContext }}
  {{- if .Values.debug }}
  level: {{ .Values.image.debugLevel }}
  {{- end }}
