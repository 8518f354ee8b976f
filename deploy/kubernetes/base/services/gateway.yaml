apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gateway}
    spec:
      containers:
        - name: snapfind
          args: [serve, gateway]
          env:
            - {name: SNAPFIND_PORT, value: "8080"}
            # Its calls mostly wait for the backends, so it takes more than its cores suggest.
            - {name: SNAPFIND_WORKERS, value: "16"}
            - {name: SNAPFIND_FEATURES_ADDRESS, value: "dns:///features:8081"}
            - {name: SNAPFIND_QUANTIZER_ADDRESS, value: "dns:///quantizer:8081"}
            - {name: SNAPFIND_INDEX_ADDRESS, value: "dns:///index:8081"}
            - {name: SNAPFIND_VERIFIER_ADDRESS, value: "dns:///verifier:8081"}
            - {name: SNAPFIND_SPEECH_ADDRESS, value: "dns:///speech:8081"}
            - {name: SNAPFIND_EXEMPLARS_ADDRESS, value: "dns:///exemplars:8081"}
            - {name: SNAPFIND_TEXT_ADDRESS, value: "dns:///text:8081"}
          ports:
            - {name: http, containerPort: 8080}
          # Over HTTP, as the kubelet's gRPC probe speaks no TLS.
          startupProbe:
            httpGet: {path: /livez, port: http}
          livenessProbe:
            httpGet: {path: /livez, port: http}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 1, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  maxReplicas: 10
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
