# The image, locked down to the restricted Pod Security level and a read-only root.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      serviceAccountName: snapfind
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service called snapfind would set SNAPFIND_PORT
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: snapfind
          image: snapfind
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          env:
            - name: SNAPFIND_NAMESPACE
              valueFrom:
                configMapKeyRef: {name: snapfind, key: SNAPFIND_NAMESPACE}
            - name: SNAPFIND_LOG_FORMAT
              valueFrom:
                configMapKeyRef: {name: snapfind, key: SNAPFIND_LOG_FORMAT}
            - name: SNAPFIND_OTLP_ENDPOINT
              valueFrom:
                configMapKeyRef: {name: snapfind, key: SNAPFIND_OTLP_ENDPOINT, optional: true}
            # Each library would otherwise start a thread for every core of the node.
            - name: NUMBA_NUM_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
            - name: OMP_NUM_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
            - name: OPENCV_FOR_THREADS_NUM
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 4Gi}
