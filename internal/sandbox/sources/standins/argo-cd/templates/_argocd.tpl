{{/* What the names of workloads start with. */}}
{{- define "argocd.prefix" -}}
{{- $name := .Values.nameOverride | default .Chart.Name -}}
{{- .Values.fullnameOverride | default (ternary .Release.Name (print .Release.Name "-" $name) (contains $name .Release.Name)) -}}
{{- end -}}

{{/* Labels, as JSON. Argo CD ignores configuration that is not part-of argocd. Takes (list $ NAME COMPONENT). */}}
{{- define "argocd.labels" -}}
{{- $root := first . -}}
{{- dict
  "app.kubernetes.io/name" (print ($root.Values.nameOverride | default $root.Chart.Name) "-" (index . 1))
  "app.kubernetes.io/instance" $root.Release.Name
  "app.kubernetes.io/component" (index . 2)
  "app.kubernetes.io/part-of" "argocd" | toJson -}}
{{- end -}}

{{/* A component's service account. Takes (list $ COMPONENT VALUES). */}}
{{- define "argocd.account" -}}
{{- $account := (last .).serviceAccount | default dict -}}
{{- $generated := print (include "argocd.prefix" (first .)) "-" (index . 1) -}}
{{- $account.name | default (ternary $generated "default" (not (not $account.create))) -}}
{{- end -}}

{{/* The data of argocd-cm, as JSON. Empty settings are left out. */}}
{{- define "argocd.cm" -}}
{{- $data := dict "url" (print "https://" .Values.global.domain) -}}
{{- range $key, $value := omit .Values.configs.cm "create" "annotations" -}}
{{- $_ := set $data $key (toString $value) -}}
{{- if eq (toString $value) "" }}{{ $_ := unset $data $key }}{{ end -}}
{{- end -}}
{{- toJson $data -}}
{{- end -}}

{{/* The data of argocd-cmd-params-cm, as JSON. */}}
{{- define "argocd.params" -}}
{{- $prefix := include "argocd.prefix" . -}}
{{- $data := dict
  "repo.server" (print $prefix "-repo-server:8081")
  "redis.server" (print $prefix "-redis:6379")
  "applicationsetcontroller.enable.leader.election" (gt (int .Values.applicationSet.replicas) 1 | toString) -}}
{{- range list "controller" "applicationsetcontroller" "reposerver" "server" -}}
{{- $_ := set $data (print . ".log.format") $.Values.global.logging.format -}}
{{- $_ := set $data (print . ".log.level") $.Values.global.logging.level -}}
{{- end -}}
{{- range $key, $value := omit .Values.configs.params "create" "annotations" -}}
{{- $_ := set $data $key (toString $value) -}}
{{- end -}}
{{- toJson $data -}}
{{- end -}}
