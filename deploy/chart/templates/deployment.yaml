{{- $secrets := include "trustmap.secrets" . | fromYaml -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "trustmap.metadata" . | nindent 2 }}
spec:
  replicas: 1
  {{- if .Values.history.persistent }}
  # The history has one writer, and its volume one node.
  strategy:
    type: Recreate
  {{- end }}
  selector:
    matchLabels:
      {{- include "trustmap.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "trustmap.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/settings: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "trustmap.serviceAccount" . | quote }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: trustmap
          image: {{ include "trustmap.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "trustmap.args" . | nindent 12 }}
          env:
            {{- include "trustmap.env" . | nindent 12 }}
          ports:
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 10
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: settings, mountPath: /etc/trustmap/settings, readOnly: true }
            {{- range $folder, $_ := $secrets }}
            - { name: {{ $folder }}, mountPath: /etc/trustmap/{{ $folder }}, readOnly: true }
            {{- end }}
            {{- if .Values.history.persistent }}
            - { name: history, mountPath: /var/lib/trustmap }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap:
            name: {{ include "trustmap.name" . | quote }}
        {{- range $folder, $name := $secrets }}
        - name: {{ $folder }}
          secret:
            secretName: {{ quote $name }}
            defaultMode: 0440
        {{- end }}
        {{- if .Values.history.persistent }}
        - name: history
          persistentVolumeClaim:
            claimName: {{ .Values.history.existingClaim | default (include "trustmap.name" .) | quote }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
