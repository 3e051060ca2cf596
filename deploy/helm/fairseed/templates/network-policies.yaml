{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- range $service, $port := include "fairseed.ports" . | fromYaml }}
{{- $this := dict "root" $ "service" $service }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "fairseed.metadata" $this | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "fairseed.labels" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # A rule with an empty "from" would admit everyone, so an empty list gets no rule.
  ingress:
    {{- if ne $service "orchestrator" }}
    - ports: [{port: {{ $port }}}]
      from:
        - podSelector:
            matchLabels:
              {{- include "fairseed.labels" (dict "root" $ "service" "orchestrator") | nindent 14 }}
    {{- else if $policy.callers }}
    - ports: [{port: {{ $port }}}]
      from: {{ toJson $policy.callers }}
    {{- end }}
    {{- with $policy.scrapers }}
    - ports: [{port: 7470}]
      from: {{ toJson . }}
    {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range $policy.egress }}
    - {{ toJson . }}
    {{- end }}
    {{- if eq $service "orchestrator" }}
    - to:
        - podSelector:
            matchLabels:
              {{- include "fairseed.release" $ | nindent 14 }}
    {{- range $policy.databaseEgress }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
