{{- $args := .Values.args }}
{{- if .Values.debug }}{{ $args = append $args "verbose" }}{{ end }}
apiVersion: v1
kind: Pod
metadata:
  name: app
  labels: {{- include "merged" (dict "values" (list .Values.podLabels .Values.commonLabels) "context" .) | nindent 4 }}
  annotations: {{- include "render" (dict "value" .Values.annotations "context" .) | nindent 4 }}
spec:
  {{- if .Values.security.enabled }}
  securityContext: {{- omit .Values.security "enabled" | toYaml | nindent 4 }}
  {{- end }}
  containers:
    - name: app
      command: {{ join " " $args | quote }}
      url: {{ printf "%s://%s" (include "scheme" .) .Values.domain }}
      ports:
        {{- range .Values.ports }}
        - name: {{ .name }}
          containerPort: {{ .port }}
        {{- end }}
      limits: {{ get .Values.limits "large" | toJson }}
