{{- $prefix := include "argocd.prefix" . }}
{{- $environment := .Files.Get "environment.yaml" | fromYaml }}
{{- $components := dict
  "application-controller" .Values.controller
  "applicationset-controller" .Values.applicationSet
  "repo-server" .Values.repoServer
  "server" .Values.server }}
{{- if .Values.redis.enabled }}{{ $_ := set $components "redis" .Values.redis }}{{ end }}

{{- range $component, $values := $components }}
{{- $name := print $prefix "-" $component }}
{{- $labels := include "argocd.labels" (list $ $component $component) }}
{{- $isController := eq $component "application-controller" }}
{{- $replicas := ternary $values.replicas 1 (hasKey $values "replicas") | int }}
{{- $args := list (print "/usr/local/bin/argocd-" $component) }}
{{- $image := print "argocd:" (($values.image).tag | default (include "standin.tag" (list $ "global.image.tag"))) }}
{{- $env := list }}

{{- range $configMap, $variables := get $environment $component | default dict }}
{{- range $key, $variable := $variables }}
{{- $from := dict "configMapKeyRef" (dict "name" $configMap "key" $key "optional" true) }}
{{- $env = append $env (dict "name" $variable "valueFrom" $from) }}
{{- end }}
{{- end }}

{{- /* Of two variables with one name the later counts, so the user's go where the real chart has them. */}}
{{- $own := concat ($.Values.global.env | default list) (ternary $values.extraEnv $values.env (eq $component "applicationset-controller") | default list) }}
{{- if $isController }}
{{- $env = concat $env (list
  (dict "name" "ARGOCD_CONTROLLER_REPLICAS" "value" (toString $replicas))
  (dict "name" "ARGOCD_APPLICATION_CONTROLLER_NAME" "value" $name)) $own }}
{{- else if eq $component "applicationset-controller" }}
{{- $env = concat $own $env (list (dict "name" "NAMESPACE" "value" $.Release.Namespace)) }}
{{- else if eq $component "repo-server" }}
{{- $env = concat $own $env }}
{{- else if eq $component "server" }}
{{- $env = concat $own $env }}
{{- $args = append $args (print "--port=" $values.containerPorts.server) }}
{{- else }}
{{- $env = $own }}
{{- $args = list "--save" "" "--appendonly" "no" }}
{{- $image = print "redis:" (include "standin.tag" (list $ "redis.image.tag")) }}
{{- end }}
---
apiVersion: apps/v1
kind: {{ ternary "StatefulSet" "Deployment" $isController }}
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{ $labels }}
spec:
  replicas: {{ $replicas }}
  {{- if $isController }}
  serviceName: {{ $name }}
  {{- end }}
  selector:
    {{- /* A selector cannot change, so these are the real chart's, which may come to replace this one. */}}
    {{- $selector := pick (fromJson $labels) "app.kubernetes.io/name" "app.kubernetes.io/instance" }}
    {{- if eq $component "redis" }}{{ $selector = omit $selector "app.kubernetes.io/instance" }}{{ end }}
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ $labels }}
      {{- if ne $component "redis" }}
      annotations:
        checksum/cmd-params: {{ include "argocd.params" $ | sha256sum | quote }}
        {{- if ne $component "applicationset-controller" }}
        checksum/cm: {{ include "argocd.cm" $ | sha256sum | quote }}
        {{- end }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "argocd.account" (list $ $component $values) }}
      containers:
        - name: {{ $component }}
          image: {{ print "stand-in.invalid/" $image | quote }}
          args: {{ concat $args ($values.extraArgs | default list) | toJson }}
          {{- with $env }}
          env: {{ toJson . }}
          {{- end }}
{{- end }}
