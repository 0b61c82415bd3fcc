{{/* A comment */}}
{{- define "name" }}{{ printf "%s-%s" .Release.Name (default .Chart.Name .Values.name) | replace "+" "_" | trunc 63 | trimSuffix "-" }}{{ end }}
{{- $labels := merge (dict "a" "b") (include "part.render" (dict "value" .Values.global.labels "context" $) | fromYaml) }}
{{- $_ := set $labels "c" (coalesce .Values.nothing (ternary "x" "y" (hasKey .Values "name"))) }}
{{- $names := list }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ template "name" . }}
  labels: {{- mergeOverwrite (deepCopy $labels) (omit $labels "a") (pick $labels "c") | toYaml | nindent 4 }}
  annotations:
    checksum: {{ include "name" . | sha256sum | quote }}
data:
  {{- range $index, $port := .Values.ports }}
  {{- $names = append $names $port.name }}
  {{ $port.name }}: {{ printf "%d %v" (int $port.port) (add $index 1) | squote }}
  {{- end }}
  {{- range $key, $value := $labels }}
  {{ $key }}: {{ $value | toString | upper | lower | trim | b64enc }}
  {{- end }}
  {{- if and (not (empty .Values.text)) (or (eq .Values.name "hot") (ne .Values.name "cold")) (gt (len $names) 0) }}
  text: |
{{ tpl .Values.text . | indent 4 }}
  {{- else if contains "a" (required "a name" .Values.name) }}
  {{- end }}
  {{- with .Values.ports }}
  ports: {{ toJson . | quote }}
  {{- end }}
  list: [{{ concat $names (keys $labels) | uniq | compact | sortAlpha | join "," }}, {{ without $names "" | first }}, {{ has "a" $names }}]
  more: {a: {{ index .Values "count" }}, b: {{ get .Values.empty "x" | kindIs "string" }}, c: {{ dig "a" 1 .Values.empty }}, d: {{ .Values.ratio }}}
  version: {{ semverCompare ">=1.21-0" .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has "apps/v1" }}
  words: {{ regexReplaceAll "[^a-z]+" .Values.name "" }} {{ regexMatch "^\\w+$" "a" }} {{ splitList "." "a.b" | last }} {{ (split "." "a.b")._0 }} {{ hasPrefix "a" `ab` }}
  others: {{ print (lookup "v1" "Secret" "a" "b") (.Files.Get "none") (until 2) .Template.BasePath | quote }}
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    "helm.sh/hook": test
spec: {{- toYaml .Values | nindent 2 }}
