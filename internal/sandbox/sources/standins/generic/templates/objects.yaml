{{- /* What a test needs of the real chart, such as a webhook or an object of another add-on's kind. */}}
{{- range .Values.standInObjects }}
---
{{ toJson . }}
{{- end }}
