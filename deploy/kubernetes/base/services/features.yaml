apiVersion: apps/v1
kind: Deployment
metadata:
  name: features
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: features}
  template:
    metadata:
      labels: {app.kubernetes.io/name: features}
    spec:
      containers:
        - name: snapfind
          args: [serve, features]
          resources:
            requests: {cpu: 2, memory: 2Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: features
spec:
  clusterIP: None # the gateway sees every replica, and takes them in turn
  selector: {app.kubernetes.io/name: features}
  ports:
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: features
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: features}
  maxReplicas: 20
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: features
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: features}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
