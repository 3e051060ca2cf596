{{- range $service, $_ := include "fairseed.ports" . | fromYaml }}
{{- $this := dict "root" $ "service" $service }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "fairseed.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "fairseed.labels" $this | nindent 6 }}
{{- end }}
{{- if .Values.simulator.autoscaler.enabled }}
{{- $this := dict "root" $ "service" "simulator" }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "fairseed.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "fairseed.name" $this }}}
  minReplicas: {{ .Values.simulator.replicas }}
  maxReplicas: {{ .Values.simulator.autoscaler.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .Values.simulator.autoscaler.cpuPercent }}}
{{- end }}
