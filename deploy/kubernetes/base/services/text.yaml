apiVersion: apps/v1
kind: Deployment
metadata:
  name: text
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: text}
  template:
    metadata:
      labels: {app.kubernetes.io/name: text}
    spec:
      containers:
        - name: snapfind
          args: [serve, text]
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: text
spec:
  clusterIP: None # the gateway sees every replica, and takes them in turn
  selector: {app.kubernetes.io/name: text}
  ports:
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: text
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: text}
  maxReplicas: 4
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: text
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: text}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
