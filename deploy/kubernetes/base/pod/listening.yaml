# What every pod but the migration's has: ports, the shared token, and the timing of its probes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      containers:
        - name: snapfind
          env:
            - {name: SNAPFIND_HOST, value: 0.0.0.0}
            - {name: SNAPFIND_GRPC_PORT, value: "8081"}
            - {name: SNAPFIND_METRICS_PORT, value: "9090"}
            - name: SNAPFIND_INTERNAL_TOKEN
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_INTERNAL_TOKEN}
          ports:
            - {name: grpc, containerPort: 8081}
            - {name: metrics, containerPort: 9090}
          # Five minutes to load the models and an index.
          startupProbe: {periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          livenessProbe: {periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 2}
          lifecycle:
            # Calls still arrive until DNS and the load balancer have dropped the pod.
            preStop:
              sleep: {seconds: 5}
