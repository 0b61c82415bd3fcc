kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  tier: back
  size: {{ .Values.size | quote }}
  zone: {{ .Values.zone }}
  look: {{ .Values.colour }}-{{ .Values.shape }}
  banner: {{ .Values.banner }}
  conf: |
    {{- .Files.Get "files/app.conf" | nindent 4 }}
  {{- (.Files.Glob "files/*.ini").AsConfig | nindent 2 }}
