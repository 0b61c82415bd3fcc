apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  DATABASE_PASSWORD: {{ .Values.database.password | b64enc | quote }}
