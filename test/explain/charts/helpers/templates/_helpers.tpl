{{- define "render" }}{{ tpl (toYaml .value) .context }}{{ end }}

{{- define "merged" }}
{{- $result := dict }}
{{- range .values }}
{{- $result = include "render" (dict "value" . "context" $.context) | fromYaml | merge $result }}
{{- end }}
{{- toYaml $result }}
{{- end }}

{{- define "scheme" }}{{ if .Values.tls }}https{{ else }}http{{ end }}{{ end }}
