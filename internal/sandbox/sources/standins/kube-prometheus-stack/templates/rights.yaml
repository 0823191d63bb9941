{{- /* Teams' rights to monitors and rules, and their guard, come through this value of the real chart. */}}
{{- range .Values.extraManifests }}
{{- if kindIs "map" . }}
---
{{ toJson . }}
{{- end }}
{{- end }}
