{{- $components := dict
  "application-controller" .Values.controller
  "applicationset-controller" .Values.applicationSet
  "repo-server" .Values.repoServer
  "server" .Values.server }}
{{- range $component, $values := $components }}
{{- if $values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "argocd.account" (list $ $component $values) }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{ include "argocd.labels" (list $ $component $component) }}
  {{- with $values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}

{{- $rules := .Files.Get "rules.yaml" | fromYaml }}
{{- $grants := list
  (list "Role" "application-controller" (.Values.controller.roleRules | default $rules.controller))
  (list "Role" "server" $rules.server)
  (list "Role" "applicationset-controller" (concat $rules.applicationSet $rules.applicationSetAtHome)) }}
{{- if .Values.createClusterRoles }}
{{- $own := .Values.controller.clusterRoleRules }}
{{- $grants = append $grants (list "ClusterRole" "application-controller" (ternary $own.rules $rules.everything $own.enabled)) }}
{{- $usual := $rules.serverEverywhere }}
{{- if get .Values.configs.params "application.namespaces" }}{{ $usual = concat $usual $rules.serverWithNamespaces }}{{ end }}
{{- $own = .Values.server.clusterRoleRules }}
{{- $grants = append $grants (list "ClusterRole" "server" (ternary $own.rules $usual $own.enabled)) }}
{{- end }}
{{- if .Values.applicationSet.allowAnyNamespace }}
{{- $grants = append $grants (list "ClusterRole" "applicationset-controller" $rules.applicationSet) }}
{{- end }}

{{- range $grants }}
{{- $kind := first . }}
{{- $component := index . 1 }}
{{- $metadata := dict
  "name" (print (include "argocd.prefix" $) "-" $component)
  "labels" (include "argocd.labels" (list $ $component $component) | fromJson) }}
{{- if eq $kind "Role" }}{{ $_ := set $metadata "namespace" $.Release.Namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules: {{ last . | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "argocd.account" (list $ $component (get $components $component)) }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
