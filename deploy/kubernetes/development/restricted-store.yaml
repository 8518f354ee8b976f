apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroupChangePolicy: OnRootMismatch # PostgreSQL refuses a folder that its group may write
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: store
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
