{{- define "shop.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "shop.config" -}}
{{- $derived := dict "logLevel" .Values.global.logging.level "databaseHost" .Values.database.host }}
{{- mergeOverwrite $derived .Values.config | toYaml }}
{{- end }}
